import type { Dimension } from "../policy/dimensions.js";
import type { Cause, Hit, Unexplained } from "./cause.js";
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

  get count(): number {
    return this.found.length;
  }

  /** The case's hits so far. The next case starts with none. */
  take(): readonly Hit[] {
    if (this.found.length === 0) return NONE;
    const taken = this.found;
    this.found = [];
    return taken;
  }

  question(dimension: Dimension, gap: number): void {
    this.add(this.questions.get(dimension) ?? keep(this.questions, dimension, { kind: "question", dimension }), gap);
  }

  violation(agent: number, property: string, gap: number, message: string): void {
    const known = this.causes(agent).violation;
    this.add(known.get(property) ?? keep(known, property, { kind: "violation", agent, property }), gap, message);
  }

  ruling(agent: number, dimension: Dimension, gap: number): void {
    const known = this.causes(agent).ruling;
    this.add(known.get(dimension) ?? keep(known, dimension, { kind: "ruling", agent, dimension }), gap);
  }

  unstable(agent: number, gap: number, message?: string): void {
    const known = this.causes(agent).unstable;
    this.add(known.get("") ?? keep(known, "", { kind: "unstable", agent }), gap, message);
  }

  /** Goes to the first known trigger that the case meets; failing that, an agent known to be unstable is blamed for it. */
  unexplained(sitting: Sitting, agent: number | undefined, subject: string, gap: number, message?: string): void {
    const meets = (trigger: Unexplained) =>
      trigger.agent === agent &&
      trigger.subject === subject &&
      allHold(trigger.conditions, { case: sitting.scenario.case, span: sitting.terms.span });
    const trigger = this.lens.triggers.find(meets);
    const suspect = agent ?? this.lens.agents.findIndex(({ unstable }) => unstable);
    const known = this.causes(agent).unexplained;
    if (trigger) this.add(trigger, gap, message);
    else if (this.lens.agents[suspect]?.unstable) this.unstable(suspect, gap, message);
    else {
      const rest = known.get(subject) ?? keep(known, subject, { kind: "unexplained", agent, subject, conditions: [] });
      this.add(rest, gap, message);
    }
  }

  private causes(agent: number | undefined) {
    return this.byAgent[agent ?? this.lens.agents.length] as (typeof this.byAgent)[number];
  }

  private add(cause: Cause, gap: number, message?: string): void {
    for (const hit of this.found) if (hit.cause === cause) return;
    this.found.push({ cause, gap, message });
  }
}

const NONE: readonly Hit[] = [];

function keep(known: Map<string, Cause>, name: string, cause: Cause): Cause {
  known.set(name, cause);
  return cause;
}
