import { onceEach } from "../../base/once-each.js";
import { lendersAmong, lendingFrom } from "../../cases/anonymous.js";
import type { Case } from "../../cases/case.js";
import type { CaseSettings } from "../../cases/features/index.js";
import { caseAt } from "../../cases/generate.js";
import { type DatedCase, dated } from "../../checks/dated-case.js";
import { PROBE_SEED } from "../../policy/probes.js";
import type { Diagnosis } from "../diagnosis.js";

/** Enough to hold some dozens of cases that meet a trigger of one in five hundred. */
const DRAWN_MAX = 16_000;

const drawnFor = onceEach((_: CaseSettings): DatedCase[] => []);

/** Cases that no run has, the same whatever the seed. Each is handed out once, and drawn only when it is needed. */
export class FreshCases {
  protected readonly settings: CaseSettings;
  private readonly lend: (subject: Case) => Case;

  /** Those whose ids are in `taken` are passed over. */
  constructor(
    { state: { criteria, evidence } }: Diagnosis,
    protected readonly taken = new Set<string>(),
  ) {
    this.settings = criteria.settings;
    this.lend = lendingFrom(lendersAmong(evidence.cases));
  }

  take(count: number, isWanted: (one: DatedCase) => boolean, drawnMax = DRAWN_MAX): Case[] {
    const drawn = drawnFor(this.settings);
    const wanted: Case[] = [];
    for (let index = 0; index < drawnMax && wanted.length < count; index++) {
      drawn[index] ??= dated(caseAt(this.settings, PROBE_SEED + 1, index));
      const one = drawn[index] as DatedCase;
      const lent = this.lend(one.case);
      if (this.taken.has(lent.id) || !isWanted(lent === one.case ? one : dated(lent))) continue;
      wanted.push(lent);
      this.taken.add(lent.id);
    }
    return wanted;
  }
}
