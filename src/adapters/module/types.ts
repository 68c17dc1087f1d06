import type { AgentRequest } from "../../cases/request.js";
import type { TranscriptMessage, Usage } from "../../observations/observation.js";

/** An agent's second argument. */
export interface AgentContext<Options = unknown> {
  /** New for each trial or shrinking step, and the same across retries of one operation. */
  attemptId: string;
  /** The agent's `options` in the configuration. */
  options: Options;
}

/** A side that is left out is 0. */
interface ReplyEntry {
  account: string;
  debit?: number | string | bigint;
  credit?: number | string | bigint;
}

type ReplyEntries = readonly (ReplyEntry | (ReplyEntry & Record<string, unknown>))[];

export type AgentReply =
  | ReplyEntries
  | (({ entries: ReplyEntries } | { error: { kind?: "fault" | "unavailable" | "unsupported"; message: string } }) & {
      usage?: Usage;
      transcript?: TranscriptMessage[];
    });

/** The default export of a `module` agent. */
export type AgentFunction<Request extends AgentRequest = AgentRequest, Options = unknown> = (
  request: Request,
  context: AgentContext<Options>,
) => AgentReply | Promise<AgentReply>;
