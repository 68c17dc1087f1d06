import type { Dimension } from "../policy/dimensions.js";
import { type Cause, FLOATING_POINT, type Hit } from "./cause.js";
import type { Lens } from "./lens.js";
import type { Sitting } from "./reading.js";
import { allHold } from "./triggers.js";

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

  /** Whether the case already counts against the agent, or against no agent in particular, for want of an explanation. */
  leavesUnexplained(agent: number): boolean {
    return this.found.some(
      ({ cause }) => (cause.kind === "unexplained" || cause.kind === "unstable") && (cause.agent ?? agent) === agent,
    );
  }

  question(dimension: Dimension, gap: number): void {
    this.add(this.questions.get(dimension) ?? keep(this.questions, dimension, { kind: "question", dimension }), gap);
  }

  violation(agent: number, property: string, gap: number, message: string): void {
    const known = this.causes(agent).violation;
    this.add(known.get(property) ?? keep(known, property, { kind: "violation", agent, property }), gap, message);
  }

  ruling(agent: number, dimension: Dimension, gap: number, answer?: string): void {
    const known = this.causes(agent).ruling;
    this.add(
      known.get(dimension) ?? keep(known, dimension, { kind: "ruling", agent, dimension }),
      gap,
      undefined,
      answer,
    );
  }

  unstable(agent: number, gap: number, message?: string): void {
    const known = this.causes(agent).unstable;
    this.add(known.get("") ?? keep(known, "", { kind: "unstable", agent }), gap, message);
  }

  /** A fault that is already known can be one unit off on a tie too. */
  slip(sitting: Sitting, agent: number, gap: number): void {
    if (!this.triggered(sitting, agent, "amounts", gap)) this.violation(agent, FLOATING_POINT, gap, SLIP_MESSAGE);
  }

  /** Counts the case toward the first known trigger of the agent that it meets, if there is one. */
  triggered(sitting: Sitting, agent: number | undefined, subject: string, gap: number, message?: string): boolean {
    const trigger = this.lens.triggers.find(
      (known) =>
        known.agent === agent &&
        known.subject === subject &&
        allHold(known.conditions, { case: sitting.scenario.case, span: sitting.terms.span }),
    );
    if (trigger) this.add(trigger, gap, message);
    return trigger !== undefined;
  }

  /** Failing a known trigger, what is already known to be wrong with the agent is taken for the cause. */
  unexplained(sitting: Sitting, agent: number | undefined, subject: string, gap: number, message?: string): void {
    if (this.triggered(sitting, agent, subject, gap, message)) return;
    const { agents } = this.lens;
    const place = agent ?? agents.findIndex(({ unstable, mostlyFractions }) => unstable || mostlyFractions);
    const suspect = subject.startsWith("field:") ? undefined : agents[place];
    const known = this.causes(agent).unexplained;
    if (suspect?.mostlyFractions) this.violation(place, "whole-amounts", 0, FRACTIONS_MESSAGE);
    else if (suspect?.unstable) this.unstable(place, gap, message);
    else {
      const rest = known.get(subject) ?? keep(known, subject, { kind: "unexplained", agent, subject, conditions: [] });
      this.add(rest, gap, message);
    }
  }

  private causes(agent: number | undefined) {
    return this.byAgent[agent ?? this.lens.agents.length] as (typeof this.byAgent)[number];
  }

  private add(cause: Cause, gap: number, message?: string, answer?: string): void {
    for (const hit of this.found) if (hit.cause === cause) return;
    this.found.push({ cause, gap, message, answer });
  }
}

const FRACTIONS_MESSAGE = `It posts fractions on most cases. If those are major units, set "amounts": "decimal" in its chart.`;
const SLIP_MESSAGE =
  "It is one rounding step away from its own policy, on a figure that floating point can't hold exactly.";
const NONE: readonly Hit[] = [];

function keep(known: Map<string, Cause>, name: string, cause: Cause): Cause {
  known.set(name, cause);
  return cause;
}
