import type { Dimension } from "../policy/dimensions.js";
import { type Cause, FLOATING_POINT, type Hit, SHARED } from "./cause.js";
import type { Lens } from "./lens.js";
import type { Sitting } from "./reading.js";
import { allHold } from "./triggers.js";

type Details = Omit<Hit, "cause">;

/** Collects the causes of one case after another. Each cause is one object for the whole run, and counts once a case. */
export class Hits {
  private found: Hit[] = [];
  private readonly questions = new Map<string, Cause>();
  private readonly byAgent: Record<"violation" | "ruling" | "unexplained" | "unstable", Map<string, Cause>>[];

  constructor(private readonly lens: Lens) {
    // One more than there are agents, for what can't be laid at the door of one.
    this.byAgent = [...lens.agents, undefined].map(() => ({
      violation: new Map(),
      ruling: new Map(),
      unexplained: new Map(),
      unstable: new Map(),
    }));
  }

  /** The case's hits so far. The next case starts with none. */
  take(): readonly Hit[] {
    if (this.found.length === 0) return NONE;
    const taken = this.found;
    this.found = [];
    return taken;
  }

  question(dimension: Dimension, gap: number): void {
    const cause = this.questions.get(dimension) ?? keep(this.questions, dimension, { kind: "question", dimension });
    this.add(cause, { gap });
  }

  violation(agent: number, property: string, details: Details): Cause {
    const known = this.causes(agent).violation;
    return this.add(known.get(property) ?? keep(known, property, { kind: "violation", agent, property }), details);
  }

  ruling(agent: number, dimension: Dimension, details: Details): void {
    const known = this.causes(agent).ruling;
    this.add(known.get(dimension) ?? keep(known, dimension, { kind: "ruling", agent, dimension }), details);
  }

  unstable(agent: number, details: Details): Cause {
    const known = this.causes(agent).unstable;
    return this.add(known.get("") ?? keep(known, "", { kind: "unstable", agent }), details);
  }

  /** A fault that is already known can be one unit off on a tie too. So can a house rule, where no peer differs. */
  slip(sitting: Sitting, agent: number, gap: number, mayBeShared = false): void {
    const trigger =
      this.triggerFor(sitting, agent, "amounts") ??
      (mayBeShared ? this.triggerFor(sitting, undefined, SHARED) : undefined);
    if (trigger) this.add(trigger, { gap });
    else this.violation(agent, FLOATING_POINT, { gap, message: SLIP_MESSAGE });
  }

  /** The first known trigger that the case meets. */
  triggerFor(sitting: Sitting, agent: number | undefined, subject: string): Cause | undefined {
    return this.lens.triggers.find(
      (known) =>
        known.agent === agent &&
        known.subject === subject &&
        allHold(known.conditions, { case: sitting.scenario.case, span: sitting.terms.span }),
    );
  }

  /** Failing a known trigger, what is already known to be wrong with the agent is taken for the cause. */
  unexplained(sitting: Sitting, agent: number | undefined, subject: string, details: Details = { gap: 0 }): Cause {
    const trigger = this.triggerFor(sitting, agent, subject);
    if (trigger) return this.add(trigger, details);
    const { agents } = this.lens;
    const place = agent ?? agents.findIndex(({ unstable, mostlyFractions }) => unstable || mostlyFractions);
    const suspect = subject.startsWith("field:") || subject === SHARED ? undefined : agents[place];
    if (suspect?.mostlyFractions) {
      return this.violation(place, "whole-amounts", { gap: 0, size: details.size, message: FRACTIONS_MESSAGE });
    }
    if (suspect?.unstable) return this.unstable(place, details);
    const known = this.causes(agent).unexplained;
    const rest = known.get(subject) ?? keep(known, subject, { kind: "unexplained", agent, subject, conditions: [] });
    return this.add(rest, details);
  }

  /** If the agent broke this property on the case, that followed from the other cause. */
  symptom(agent: number, property: string, of: Cause): void {
    const hit = this.found.find(({ cause }) => cause === this.causes(agent).violation.get(property));
    if (hit) hit.symptomOf = of;
  }

  private causes(agent: number | undefined) {
    return this.byAgent[agent ?? this.lens.agents.length] as (typeof this.byAgent)[number];
  }

  /** A cause that is met twice on a case keeps its first details, its greater size and all its ways. */
  private add(cause: Cause, { gap, size, ways, message, answer, isError }: Details): Cause {
    const earlier = this.found.find((hit) => hit.cause === cause);
    if (!earlier) this.found.push({ cause, gap, size, ways, message, answer, isError, symptomOf: undefined });
    else if (size !== undefined) earlier.size = Math.max(size, earlier.size ?? 0);
    if (earlier && ways) earlier.ways = [...new Set([...(earlier.ways ?? []), ...ways])];
    return cause;
  }
}

export const FRACTIONS_MESSAGE = `It posts fractions on most cases. If those are major units, set "amounts": "decimal" in its chart.`;
const SLIP_MESSAGE =
  "It is one rounding step away from its own policy, on a figure that floating point can't hold exactly.";
const NONE: readonly Hit[] = [];

function keep(known: Map<string, Cause>, name: string, cause: Cause): Cause {
  known.set(name, cause);
  return cause;
}
