import type { AwaitTurn } from "./interleave.js";

/** Why a handler is being called. `backstage` is setup, observe or teardown: no faults, and no timeline. */
export interface HandlerTask {
  role: "operation" | "webhook" | "backstage";
  /** Set for each of two copies that run at once. */
  copy?: 1 | 2 | undefined;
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

export const copyLabel = ({ copy }: Pick<HandlerTask, "copy">) => (copy ? `[copy ${copy}] ` : "");
