import { Arbitrary, type Random, Stream, Value } from "fast-check";
import type { Case } from "./case.js";
import { caseId } from "./case-id.js";
import { type CaseSettings, defaultFeatures } from "./features/index.js";
import { caseDrawer, type DrawCase, OPENING_CASES } from "./generate.js";
import { simplifications } from "./simplify.js";

class CaseArbitrary extends Arbitrary<Case> {
  private readonly draw: DrawCase;

  constructor(private readonly settings: CaseSettings) {
    super();
    this.draw = caseDrawer(settings);
  }

  generate(random: Random, biasFactor: number | undefined): Value<Case> {
    const biased = biasFactor !== undefined && random.nextInt(1, biasFactor) === 1;
    const opening = biased ? random.nextInt(0, OPENING_CASES - 1) : undefined;
    return new Value(this.draw(random, caseId(random.nextInt()), opening), 0);
  }

  canShrinkWithoutContext(_value: unknown): _value is Case {
    return false;
  }

  /** The context is the first simplification still to try, so that shrinking always ends. */
  shrink(value: Case, context: unknown): Stream<Value<Case>> {
    return Stream.of(...simplifications.entries())
      .drop(Number(context ?? 0))
      .flatMap(([place, simplify]) =>
        Stream.of(...simplify(value, this.settings).map((next) => new Value(next, place + 1))),
      );
  }
}

/** The cases of a run, for a fast-check suite of your own. */
export function caseArbitrary(settings: Partial<CaseSettings> = {}): Arbitrary<Case> {
  return new CaseArbitrary({ features: defaultFeatures, ...settings });
}
