import { onceEach } from "../../base/once-each.js";
import { lendersAmong, lendingFrom } from "../../cases/anonymous.js";
import type { CaseSettings } from "../../cases/features/index.js";
import { caseAt } from "../../cases/generate.js";
import type { AnyCase } from "../../cases/life/life.js";
import { type DatedCase, dated } from "../../checks/dated-case.js";
import { PROBE_SEED } from "../../policy/probes.js";
import type { Diagnosis } from "../diagnosis.js";

/** Enough to hold some dozens of cases that meet a trigger of one in five hundred. */
const DRAWN_MAX = { cases: 16_000, lives: 2000 };

const drawnFor = onceEach((_: CaseSettings): DatedCase[] => []);

/** Cases that no run has, the same whatever the seed. Each is handed out once, and drawn only when it is needed. */
export class FreshCases<Of extends AnyCase = AnyCase> {
  protected readonly settings: CaseSettings;
  private readonly lend: (subject: AnyCase) => AnyCase;

  /** Those whose ids are in `taken` are passed over. */
  constructor(
    { state: { criteria, evidence } }: Diagnosis,
    protected readonly taken = new Set<string>(),
  ) {
    this.settings = criteria.settings;
    this.lend = lendingFrom(lendersAmong(evidence.cases));
  }

  take(
    count: number,
    isWanted: (one: DatedCase) => boolean,
    drawnMax = DRAWN_MAX[this.settings.lives ? "lives" : "cases"],
  ): Of[] {
    const drawn = drawnFor(this.settings);
    const wanted: Of[] = [];
    for (let index = 0; index < drawnMax && wanted.length < count; index++) {
      drawn[index] ??= dated(caseAt(this.settings, PROBE_SEED + 1, index));
      const one = drawn[index] as DatedCase;
      const lent = this.lend(one.source);
      if (this.taken.has(lent.id) || !isWanted(lent === one.source ? one : dated(lent))) continue;
      wanted.push(lent as Of);
      this.taken.add(lent.id);
    }
    return wanted;
  }
}
