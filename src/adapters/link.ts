/** Why a call has no answer. It may be any other call's doing, until it happens to this one alone. */
export class Lost {
  stderr: string | undefined;
  constructor(
    readonly kind: "crash" | "timeout" | "reply",
    readonly message: string,
  ) {}
}

/** A way to reach the agent, such as one process. Once lost, it is replaced. */
export interface Link {
  readonly lost: Lost | undefined;
  close(): Promise<void>;
}
