import { UsageError } from "../base/usage-error.js";
import { type Role, roles } from "../cases/request.js";
import type { Dimension, Policy } from "../policy/dimensions.js";
import type { AgentProfile } from "../world/agent.js";
import type { Ruling } from "./ruling.js";

/** Two rulings that both stand answer one question differently, or a new one ignores one that stands. */
export class RulingConflict extends UsageError {
  override name = "RulingConflict";

  constructor(
    message: string,
    readonly standing: Ruling[],
  ) {
    super(message);
  }
}

/** The union of logs, by id. */
export function mergeRulings(...logs: Ruling[][]): Ruling[] {
  const merged = new Map<string, Ruling>();
  for (const ruling of logs.flat()) if (!merged.has(ruling.id)) merged.set(ruling.id, ruling);
  return [...merged.values()];
}

/** The rulings that stand: those that nothing supersedes. */
export function liveRulings(log: Ruling[]): Ruling[] {
  const superseded = new Set(log.flatMap((ruling) => ruling.supersedes));
  return log.filter((ruling) => ruling.kind !== "withdrawal" && !superseded.has(ruling.id));
}

/** Whether an agent's chart has changed its version since the ruling was made. */
export function needsReview(ruling: Ruling, agents: Pick<AgentProfile, "name" | "chart">[]): boolean {
  return agents.some(({ name, chart }) => (ruling.chartVersions?.[name] ?? chart.version) !== chart.version);
}

/** Whether two rulings speak to the same thing in the same place, so that only one of them should stand. */
export function overlaps(one: Ruling, other: Ruling): boolean {
  if (one.comparison && other.comparison && one.comparison !== other.comparison) return false;
  if (one.kind === "decision" && other.kind === "decision") {
    return one.dimension === other.dimension && roles.some((role) => one.values[role] && other.values[role]);
  }
  if (one.kind === "pin" && other.kind === "pin") {
    const sameCase = JSON.stringify(one.example.case) === JSON.stringify(other.example.case);
    return sameCase && roles.some((role) => one.expected[role] && other.expected[role]);
  }
  return one.kind === "acceptance" && other.kind === "acceptance" && one.findingId === other.findingId;
}

export function contradicts(one: Ruling, other: Ruling): boolean {
  if (one.kind !== "decision" || other.kind !== "decision" || !overlaps(one, other)) return false;
  return roles.some((role) => one.values[role] && other.values[role] && one.values[role] !== other.values[role]);
}

/** What the rulings that stand require of one comparison. */
export interface Rulebook {
  live: Ruling[];
  ruled: Record<Role, Partial<Policy>>;
}

/** `stated` is what the configuration rules directly. */
export function rulebookFor(comparison: string, log: Ruling[], stated: Rulebook["ruled"]): Rulebook {
  const live = liveRulings(log).filter((ruling) => (ruling.comparison ?? comparison) === comparison);
  const ruled: Record<Role, Partial<Record<Dimension, string>>> = {
    cancellation: { ...stated.cancellation },
    proration: { ...stated.proration },
  };
  for (const ruling of live) {
    if (ruling.kind !== "decision") continue;
    for (const role of roles) {
      const [value, earlier] = [ruling.values[role], ruled[role][ruling.dimension]];
      if (value === undefined) continue;
      if (earlier !== undefined && earlier !== value) {
        const rival = live.find((other) => contradicts(ruling, other));
        const source = rival ? `ruling ${rival.id} by ${rival.author}` : `"policy" in the configuration`;
        const wayOut = rival
          ? "Withdraw or supersede one of them."
          : 'Change "policy", or keep the ruling to another comparison.';
        throw new RulingConflict(
          `Ruling ${ruling.id} by ${ruling.author} sets ${ruling.dimension} to "${value}" for ${role}, but ${source} ` +
            `sets it to "${earlier}" in comparison "${comparison}". ${wayOut}`,
          rival ? [rival, ruling] : [ruling],
        );
      }
      ruled[role][ruling.dimension] = value;
    }
  }
  return { live, ruled: ruled as Rulebook["ruled"] };
}
