import type { Case } from "../../cases/case.js";
import type { CaseSettings } from "../../cases/features/index.js";
import { type AnyCase, isLife, type Life } from "../../cases/life/life.js";
import { fewerInLife, type LifeSimplification, plainerInLife } from "../../cases/life/simplify.js";
import { removals, simpleVariants, simplifications, stripped } from "../../cases/simplify.js";
import type { Scenario } from "../../world/observation.js";
import { simplerSchedules } from "../../world/schedule.js";

export interface Shrinking {
  settings: CaseSettings;
  /** Whether a scenario still has the same cause. */
  shows(scenario: Scenario): Promise<boolean> | boolean;
  /** A test that costs nothing and that any case with the cause passes. */
  mayShow?(subject: AnyCase): boolean;
  /** How many whole simple cases to try at a time. */
  variantsMax: number;
}

const PERIODS_MAX = 8;
const VARIANTS_RETRIED = 6;
const LIFE_ROUNDS = 2;

const needsRounding = ({ plan, cycleDays, day }: Case) => (plan.unitAmount * day) % cycleDays !== 0;

/** Moves from one scenario to the next simpler one that has the cause, and asks about none twice. */
class Shrinker<Of extends AnyCase> {
  private readonly verdicts = new Map<string, boolean>();
  private readonly visited = new Set<string>();

  constructor(
    public current: Scenario & { case: Of },
    readonly shrinking: Shrinking,
  ) {}

  /** Moves to the first candidate that has the cause. */
  async tryEach(candidates: Iterable<Scenario & { case: Of }>, triesMax = Number.POSITIVE_INFINITY): Promise<boolean> {
    const { shows, mayShow } = this.shrinking;
    let tries = 0;
    for (const candidate of candidates) {
      if (mayShow?.(candidate.case) === false) continue;
      const key = keyOf(candidate);
      const verdict = this.verdicts.get(key) ?? (await shows(candidate));
      this.verdicts.set(key, verdict);
      if (verdict) this.current = candidate;
      if (verdict || ++tries >= triesMax) return verdict;
    }
    return false;
  }

  tryCases(cases: Iterable<Of>, triesMax?: number): Promise<boolean> {
    const { schedule } = this.current;
    function* scenarios() {
      for (const subject of cases) yield { case: subject, schedule };
    }
    return this.tryEach(scenarios(), triesMax);
  }

  /** False if it has been here before, so that going on would be going round. */
  hasMovedOn(): boolean {
    return this.visited.size < this.visited.add(keyOf(this.current)).size;
  }
}

const keyOf = ({ case: subject, schedule }: Scenario) => JSON.stringify([{ ...subject, id: "" }, schedule]);

/** The simplest scenario found that still has the cause. */
export async function shrink({ case: start, schedule }: Scenario, shrinking: Shrinking): Promise<Scenario> {
  if (isLife(start)) return shrinkLife(new Shrinker({ case: start }, shrinking));
  return shrinkStep(new Shrinker({ case: start, schedule }, shrinking));
}

/** The fewest steps first, then the plainest values. Plainer values may let more steps go. */
async function shrinkLife(shrinker: Shrinker<Life>): Promise<Scenario> {
  const { settings } = shrinker.shrinking;
  const simpler = (simplify: LifeSimplification) => shrinker.tryCases(simplify(shrinker.current.case, settings));
  for (let round = 0; round < LIFE_ROUNDS; round++) {
    for (const simplify of [...fewerInLife, ...fewerInLife.slice(0, 1)])
      while ((await simpler(simplify)) && shrinker.hasMovedOn());
    for (const simplify of plainerInLife) await simpler(simplify);
  }
  return shrinker.current;
}

/** Whole simple cases first, then one field at a time. */
async function shrinkStep(shrinker: Shrinker<Case>): Promise<Scenario> {
  const { settings, variantsMax } = shrinker.shrinking;
  const subject = () => shrinker.current.case;
  async function shrinkSchedule(): Promise<void> {
    const simpler = ({ schedule }: Scenario) => (schedule ? simplerSchedules(schedule) : []);
    while (await shrinker.tryEach(simpler(shrinker.current).map((schedule) => ({ case: subject(), schedule }))));
  }
  async function resetFields(): Promise<void> {
    for (const simplify of simplifications) await shrinker.tryCases(simplify(subject(), settings));
  }

  await shrinkSchedule();
  const bare = stripped(subject(), settings);
  if (!(await shrinker.tryCases(simpleVariants(bare, settings, 1), variantsMax))) {
    await shrinker.tryCases([bare]);
    await resetFields();
    // A gap of one unit comes and goes with the figures, so a field may only seem needed until the others move too.
    const triesMax = Math.max(variantsMax, VARIANTS_RETRIED);
    for (const remove of removals) {
      const [less] = remove(subject(), settings);
      if (less) await shrinker.tryCases([...simpleVariants(less, settings, 1)].filter(needsRounding), triesMax);
    }
    if (subject().plan.unitAmount % 1000 !== 0)
      await shrinker.tryCases(simpleVariants(subject(), settings, PERIODS_MAX), triesMax);
    await resetFields();
  }
  await shrinkSchedule();
  return shrinker.current;
}
