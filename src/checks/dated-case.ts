import type { Case } from "../cases/case.js";
import { type AnyCase, isLife, type Life } from "../cases/life/life.js";
import { defaultPolicy, type Policy } from "../policy/dimensions.js";
import { outlineOf } from "../policy/life/outline.js";
import { type TimedLife, timedLife } from "../policy/life/timed.js";
import { type Span, type Terms, termsOf, termsOver } from "../policy/terms.js";
import { conditionHolds, type Described } from "./conditions.js";
import type { Condition } from "./finding.js";
import { type Situation, situationsIn } from "./life/situations.js";

/** A case of one step, whose instants are parsed once, and only if a check needs them. */
export class DatedCase {
  readonly case: Case;
  protected parsed: Terms | undefined = undefined;

  constructor(subject: Case) {
    this.case = subject;
  }

  /** What to ask an agent, to get its answer to this. */
  get source(): AnyCase {
    return this.case;
  }

  get terms(): Terms {
    this.parsed ??= termsOf(this.case);
    return this.parsed;
  }

  get span(): Span {
    return this.terms.span;
  }

  /** What conditions look at. */
  get described(): Described {
    return this;
  }

  /** The parts that can each meet a trigger. */
  get moments(): DatedCase[] {
    return [this];
  }

  /** What conditions see of one step is the same under any policy. */
  under(_policy: Policy): DatedCase {
    return this;
  }

  meets(...conditions: Condition[]): boolean {
    return conditions.every((condition) => conditionHolds(condition, this));
  }
}

/**
 * One instant of a life. Whatever judges or explains one step does the same for this. Its `case` is the life's outline,
 * and its situation is what the default policy makes of it, so that a trigger follows from the life alone.
 */
export class Moment extends DatedCase {
  private found: Situation | undefined;
  private view: DatedCase | undefined = undefined;

  constructor(
    private readonly life: DatedLife,
    readonly at: number,
    situation?: Situation,
    private readonly skipped: number[] = [],
  ) {
    super(life.case);
    this.found = situation;
  }

  get situation(): Situation {
    this.found ??= this.life.situationAt(this.at, defaultPolicy);
    return this.found;
  }

  override get described(): Described {
    this.view ??= new DatedCase(this.situation.view());
    return this.view;
  }

  override get terms(): Terms {
    this.parsed ??= { ...this.life.terms, inLife: { timed: this.life.timed, at: this.at, skipped: this.skipped } };
    return this.parsed;
  }

  /** As an agent lived it that turned these steps down. */
  without(skipped: number[]): Moment {
    return skipped.length === 0 ? this : new Moment(this.life, this.at, this.found, skipped);
  }

  /** As it is to one who follows this policy, whose periods may be others. */
  override under(policy: Policy): Moment {
    return new Moment(this.life, this.at, this.life.situationAt(this.at, policy));
  }
}

/** A whole life. Its `case` is its outline, and it meets a trigger if any one of its instants does. */
export class DatedLife extends DatedCase {
  readonly timed: TimedLife;
  private usual: Moment[] | undefined = undefined;

  constructor(life: Life) {
    super(outlineOf(life));
    this.timed = timedLife(life);
  }

  override get source(): Life {
    return this.timed.life;
  }

  override get terms(): Terms {
    this.parsed ??= termsOver(this.timed, this.case);
    return this.parsed;
  }

  override get moments(): Moment[] {
    this.usual ??= situationsIn(this.timed, defaultPolicy).map((one) => new Moment(this, one.at, one));
    return this.usual;
  }

  momentAt(at: number): Moment {
    return this.usual?.find((one) => one.at === at) ?? new Moment(this, at);
  }

  situationAt(at: number, policy: Policy): Situation {
    const situations = situationsIn(this.timed, policy, at);
    return situations.findLast((one) => one.at <= at) ?? (situations[0] as Situation);
  }

  override meets(...conditions: Condition[]): boolean {
    return conditions.length === 0 || this.moments.some((one) => one.meets(...conditions));
  }
}

export const dated = (subject: AnyCase): DatedCase =>
  isLife(subject) ? new DatedLife(subject) : new DatedCase(subject);

/** A case of one step as it is, and a life at an instant or, with none, at its end. */
export function momentOf(subject: AnyCase, at: number | undefined): DatedCase {
  if (!isLife(subject)) return new DatedCase(subject);
  const life = new DatedLife(subject);
  return at === undefined ? (life.moments.at(-1) as Moment) : life.momentAt(at);
}
