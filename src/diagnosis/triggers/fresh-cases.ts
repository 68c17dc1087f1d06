import type { Case } from "../../cases/case.js";
import type { CaseSettings } from "../../cases/features/index.js";
import { caseAt } from "../../cases/generate.js";
import { type DatedCase, dated } from "../../checks/dated-case.js";
import { PROBE_SEED } from "../../policy/probes.js";

/** Enough to hold some dozens of cases that meet a trigger of one in five hundred. */
const DRAWN_MAX = 16_000;

/** Cases that no run has, the same whatever the seed. Each is handed out once, and drawn only when it is needed. */
export class FreshCases {
  private readonly drawn: (DatedCase | undefined)[] = [];

  constructor(
    private readonly settings: CaseSettings,
    private readonly lend = (subject: Case) => subject,
  ) {}

  take(count: number, isWanted: (one: DatedCase) => boolean): Case[] {
    const taken: Case[] = [];
    for (let index = 0; index < DRAWN_MAX && taken.length < count; index++) {
      if (index === this.drawn.length) this.drawn.push(dated(this.lend(caseAt(this.settings, PROBE_SEED + 1, index))));
      const one = this.drawn[index];
      if (!one || !isWanted(one)) continue;
      taken.push(one.case);
      this.drawn[index] = undefined;
    }
    return taken;
  }
}
