import type { Gate } from "./interleave.js";

/** Why a handler is being called. `backstage` is setup, observe or teardown: no faults, and no timeline. */
export interface Part {
  role: "operation" | "webhook" | "backstage";
  /** Set for each of two copies that run at once. */
  copy?: 1 | 2 | undefined;
  gate?: Gate | undefined;
  /** The first plain delivery of its event. */
  isFirst?: boolean | undefined;
  /** The operation, asked for again. */
  isRetry?: boolean | undefined;
}

/** One running call of one of the agent's handlers. */
export interface Caller extends Part {
  calls: number;
  writes: number;
  crashed: boolean;
  /** The handler has returned or thrown. */
  ended: boolean;
  /** One of its calls failed through no mistake of its own, which excuses its failing too. */
  troubled: boolean;
  abandon(reason: Error): void;
}

export const copyLabel = ({ copy }: Pick<Part, "copy">) => (copy ? `[copy ${copy}] ` : "");
