import { UsageError } from "../base/usage-error.js";
import { type OperationRole, roles } from "../cases/request.js";
import type { Ruled } from "../policy/dimensions.js";
import type { AgentProfile } from "../world/agent.js";
import { onOneCase, pinsContradict } from "./pins.js";
import type { Ruling, RulingOf } from "./ruling.js";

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

export const isExpired = (ruling: Ruling, nowMs: number) =>
  ruling.kind === "acceptance" && Date.parse(ruling.until) <= nowMs;

const sharePlace = (one: Ruling, other: Ruling) =>
  !one.comparison || !other.comparison || one.comparison === other.comparison;

/** Whether two rulings speak to the same thing in the same place, so that only one of them should stand. */
export function overlaps(one: Ruling, other: Ruling): boolean {
  if (!sharePlace(one, other)) return false;
  if (one.kind === "decision" && other.kind === "decision") {
    return one.dimension === other.dimension && roles.some((role) => one.values[role] && other.values[role]);
  }
  const onOneFinding = one.findingId !== undefined && one.findingId === other.findingId;
  if (one.kind === "pin" && other.kind === "pin") return onOneFinding || onOneCase(one, other);
  if (one.kind === "acceptance" && other.kind === "acceptance") {
    const [errors, others] = [one.ceiling.errors, other.ceiling.errors];
    return onOneFinding && (!errors || !others || errors.some((error) => others.includes(error)));
  }
  return one.kind === "behaviour" && other.kind === "behaviour" && onOneFinding;
}

/** Whether no code could satisfy both. Pins for different roles may be reconciled by what is `ruled` for each. */
export function contradicts(one: Ruling, other: Ruling, ruled: Ruled): boolean {
  if (one === other || !overlaps(one, other)) return false;
  if (one.kind === "pin" && other.kind === "pin") return pinsContradict(one, other, ruled);
  if (one.kind === "behaviour" && other.kind === "behaviour") return one.intended !== other.intended;
  if (one.kind !== "decision" || other.kind !== "decision") return false;
  return roles.some((role) => one.values[role] && other.values[role] && one.values[role] !== other.values[role]);
}

/** What the rulings that stand require of one comparison. */
export interface Rulebook {
  live: Ruling[];
  ruled: Ruled;
}

/** `stated` is what the configuration rules directly. Where rulings contradict each other, the later one has the say. */
export function rulebookFor(comparison: string, log: Ruling[], stated: Ruled): Rulebook {
  const live = liveRulings(log).filter((ruling) => (ruling.comparison ?? comparison) === comparison);
  const decisions = live.filter((ruling) => ruling.kind === "decision");
  const decided = (role: OperationRole) => ({
    ...stated[role],
    ...Object.fromEntries(
      decisions.flatMap(({ dimension, values }) => (values[role] ? [[dimension, values[role]]] : [])),
    ),
  });
  return { live, ruled: { cancellation: decided("cancellation"), proration: decided("proration") } };
}

/** Refuses rulings that no code could satisfy together. */
export function assertConsistent(comparison: string, { live, ruled }: Rulebook, stated: Ruled): void {
  const by = ({ id, author }: Ruling) => `${id} by ${author}`;
  for (const [at, ruling] of live.entries()) {
    const rival = live.slice(0, at).find((other) => contradicts(ruling, other, ruled));
    for (const role of ruling.kind === "decision" ? roles : []) {
      const { dimension, values } = ruling as RulingOf<"decision">;
      const earlier = rival?.kind === "decision" ? rival.values[role] : stated[role][dimension];
      if (!values[role] || !earlier || earlier === values[role]) continue;
      const source = rival ? `ruling ${by(rival)}` : `"policy" in the configuration`;
      const wayOut = rival
        ? "Withdraw or supersede one of them."
        : 'Change "policy", or keep the ruling to another comparison.';
      throw new RulingConflict(
        `Ruling ${by(ruling)} sets ${dimension} to "${values[role]}" for ${role}, but ${source} ` +
          `sets it to "${earlier}" in comparison "${comparison}". ${wayOut}`,
        rival ? [rival, ruling] : [ruling],
      );
    }
    if (!rival) continue;
    throw new RulingConflict(
      `Ruling ${by(ruling)} contradicts ruling ${by(rival)} in comparison "${comparison}", so no code could pass. ` +
        `Take back the wrong one, as with: ledgerdiff withdraw ${rival.id} --reason TEXT`,
      [rival, ruling],
    );
  }
}
