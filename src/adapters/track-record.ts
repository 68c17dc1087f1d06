import type { Call } from "../world/agent.js";
import type { Observation } from "../world/observation.js";

/** Once the agent has hung, or died in one way, this often, a call that does so alone gets no second try. */
export const PROOFS = 3;
/** After this many timeouts' worth of silence, the calls that are left are handed back untried. */
const SILENT_TIMEOUTS_MAX = 6;

/** What an agent has shown so far. Hangs and deaths count only when a call was made alone. */
export interface TrackRecord {
  /** Absent until it first replies. `answered` is a call by which to test a copy. */
  lastReply?: { atMs: number; answered: Call | undefined };
  hangs: { total: number; inARow: number };
  /** How often each exit has repeated in a fresh process. After one that didn't, every exit is checked. */
  deaths: Map<string, number> | "unreliable";
  slowestMs: number;
  copies: "allowed" | "untried" | "forbidden";
}

/** Copies compete for the processor, so they are added only as hangs are proved, and never for a slow agent. */
export function copiesWanted({ copies, hangs, slowestMs }: TrackRecord, copiesMax: number, timeoutMs: number): number {
  const affordable = Math.floor(timeoutMs / (2 * slowestMs));
  return copies === "allowed" ? Math.max(1, Math.min(copiesMax, 4 * hangs.total, affordable)) : 1;
}

/** What a call gets in place of a try, once the agent has been silent for too long to be worth waiting for. */
export function givenUp(record: TrackRecord, timeoutMs: number, waitingSinceMs: number): Observation | undefined {
  const { hangs, lastReply, copies } = record;
  if (hangs.inARow < PROOFS) return undefined;
  const silence = `no answer within ${timeoutMs} ms on its last ${hangs.inARow} calls`;
  if (!lastReply && copies !== "allowed") {
    const message = `It gave ${silence}, and has never answered. If it needs longer, raise "timeoutMs".`;
    return { outcome: "unavailable", message, fatal: true };
  }
  const silentMs = performance.now() - Math.max(waitingSinceMs, lastReply?.atMs ?? 0);
  if (silentMs <= SILENT_TIMEOUTS_MAX * timeoutMs) return undefined;
  return { outcome: "unavailable", message: `Not asked again: the agent gave ${silence}.` };
}
