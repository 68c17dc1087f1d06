import { ApiError } from "./api-error.js";

export interface Reply {
  status: number;
  body: string;
  headers?: Record<string, string>;
}

const KEY_LIFE_SECONDS = 24 * 3600;
const KEY_LENGTH_MAX = 255;

/** A refusal that came before any work began is not remembered. A decline and a 500 are. */
const isRemembered = ({ status }: Reply) => status === 200 || status === 402 || status === 500;

export class IdempotencyKeys {
  readonly #uses = new Map<string, { request: string; at: number; reply?: Reply }>();

  /** The reply to give again, or undefined if the key is new and now held for this request. */
  begin(key: string, request: string, now: number): Reply | undefined {
    if (key.length > KEY_LENGTH_MAX)
      throw new ApiError(400, `An idempotency key has at most ${KEY_LENGTH_MAX} characters.`);
    const use = this.#uses.get(key);
    if (!use || now - use.at >= KEY_LIFE_SECONDS) {
      this.#uses.set(key, { request, at: now });
      return undefined;
    }
    if (use.request !== request) {
      const message = `The idempotency key '${key}' was first used with other parameters or another endpoint.`;
      throw new ApiError(400, message, { type: "idempotency_error" });
    }
    if (!use.reply) {
      const details = { type: "idempotency_error", code: "idempotency_key_in_use" } as const;
      throw new ApiError(409, `A request with the idempotency key '${key}' is still in progress.`, details);
    }
    return { ...use.reply, headers: { ...use.reply.headers, "Idempotent-Replayed": "true" } };
  }

  end(key: string, reply: Reply | undefined): void {
    const use = this.#uses.get(key);
    if (use && reply && isRemembered(reply)) use.reply = reply;
    else this.#uses.delete(key);
  }
}
