import type { AgentRequest } from "../cases/request.js";
import type { AwaitTurn } from "./interleave.js";

/** One thing that the customer asks for. */
export interface Operation {
  request: AgentRequest;
  attemptId: string;
}

/** Why a handler is being called. `backstage` is setup, observe or teardown: no faults, and no timeline. */
export interface HandlerTask {
  role: "operation" | "webhook" | "backstage";
  /** Which one is asked for. Any other handler is told of the world's. */
  operation?: Operation | undefined;
  /** Set for each of two copies that run at once, or of two requests. */
  copy?: 1 | 2 | undefined;
  /** The other of the two is another request. */
  hasRival?: boolean | undefined;
  awaitTurn?: AwaitTurn | undefined;
  /** The first plain delivery of its event. */
  isFirst?: boolean | undefined;
  /** The operation, asked for again. */
  isRetry?: boolean | undefined;
}

/** One running call of one of the agent's handlers. */
export interface HandlerCall extends HandlerTask {
  calls: number;
  writes: number;
  crashed: boolean;
  /** The handler has returned or thrown. */
  ended: boolean;
  /** One of its calls met an injected failure, so the handler may fail too. */
  troubled: boolean;
  abandon(reason: Error): void;
}

export const copyLabel = ({ copy, hasRival }: Pick<HandlerTask, "copy" | "hasRival">) =>
  copy ? `[${hasRival ? "request" : "copy"} ${copy}] ` : "";
