import type { Case } from "../../cases/case.js";
import type { CaseSettings } from "../../cases/features/index.js";
import { removals, simpleVariants, simplifications, stripped } from "../../cases/simplify.js";
import type { Scenario } from "../../world/observation.js";
import { simplerSchedules } from "../../world/schedule.js";

export interface Shrinking {
  settings: CaseSettings;
  /** Whether a scenario still has the same cause. */
  shows(scenario: Scenario): Promise<boolean> | boolean;
  /** A test that costs nothing and that any case with the cause passes. */
  mayShow?(subject: Case): boolean;
  /** How many whole simple cases to try at a time. */
  variantsMax: number;
}

const PERIODS_MAX = 8;
const VARIANTS_RETRIED = 6;

const needsRounding = ({ plan, cycleDays, day }: Case) => (plan.unitAmount * day) % cycleDays !== 0;

/** The simplest scenario found that still has the cause: whole simple cases first, then one field at a time. */
export async function shrink(start: Scenario, { settings, shows, mayShow, variantsMax }: Shrinking): Promise<Scenario> {
  let current: Scenario = { case: start.case, schedule: start.schedule };
  const verdicts = new Map<string, boolean>();

  /** Moves to the first candidate that has the cause. */
  async function tryEach(candidates: Iterable<Scenario>, triesMax = Number.POSITIVE_INFINITY): Promise<boolean> {
    let tries = 0;
    for (const candidate of candidates) {
      if (mayShow?.(candidate.case) === false) continue;
      const key = JSON.stringify([{ ...candidate.case, id: "" }, candidate.schedule]);
      verdicts.set(key, verdicts.get(key) ?? (await shows(candidate)));
      if (verdicts.get(key)) current = candidate;
      if (verdicts.get(key) || ++tries >= triesMax) return verdicts.get(key) as boolean;
    }
    return false;
  }
  function* asScenarios(cases: Iterable<Case>): Generator<Scenario> {
    for (const subject of cases) yield { case: subject, schedule: current.schedule };
  }
  async function shrinkSchedule(): Promise<void> {
    const simpler = ({ schedule }: Scenario) => (schedule ? simplerSchedules(schedule) : []);
    while (await tryEach(simpler(current).map((schedule) => ({ case: current.case, schedule }))));
  }
  async function resetFields(): Promise<void> {
    for (const simplify of simplifications) await tryEach(asScenarios(simplify(current.case, settings)));
  }

  await shrinkSchedule();
  const bare = stripped(current.case, settings);
  if (!(await tryEach(asScenarios(simpleVariants(bare, settings, 1)), variantsMax))) {
    await tryEach(asScenarios([bare]));
    await resetFields();
    // A gap of one unit comes and goes with the figures, so a field may only seem needed until the others move too.
    const triesMax = Math.max(variantsMax, VARIANTS_RETRIED);
    for (const remove of removals) {
      const [less] = remove(current.case, settings);
      if (less) await tryEach(asScenarios([...simpleVariants(less, settings, 1)].filter(needsRounding)), triesMax);
    }
    if (current.case.plan.unitAmount % 1000 !== 0)
      await tryEach(asScenarios(simpleVariants(current.case, settings, PERIODS_MAX)), triesMax);
    await resetFields();
  }
  await shrinkSchedule();
  return current;
}
