import { ApiError, invalid } from "./api-error.js";

export interface Reply {
  status: number;
  body: string;
  headers?: Record<string, string>;
}

/** A request whose parameters have been checked. */
export interface Admitted {
  /** Its route, such as "POST /v1/subscriptions/:id". */
  name: string;
  writes: boolean;
  idempotencyKey: string | undefined;
  /** Equal for two requests that ask the same of the same object. */
  parameters: string;
}

/** Decides whether `work` is done, and what is answered. `work` throws an `ApiError` to refuse. */
export type Middleware = (request: Admitted, work: () => Reply) => Reply | Promise<Reply>;

export function refusal(error: unknown): Reply {
  if (error instanceof ApiError) return { status: error.status, body: JSON.stringify(error) };
  throw error;
}

const KEY_LIFE_SECONDS = 24 * 3600;
const KEY_LENGTH_MAX = 255;

/** Work is done in one step here, so a key is never found still in use. */
export function idempotencyKeys(now: () => number): Middleware {
  const uses = new Map<string, { parameters: string; at: number; reply: Reply }>();
  return ({ idempotencyKey: key, parameters }, work) => {
    if (!key) return work();
    if (key.length > KEY_LENGTH_MAX) throw invalid(`An idempotency key has at most ${KEY_LENGTH_MAX} characters.`);
    const use = uses.get(key);
    if (use && now() - use.at < KEY_LIFE_SECONDS) {
      if (use.parameters === parameters) return { ...use.reply, headers: { "Idempotent-Replayed": "true" } };
      const message = `The idempotency key '${key}' was first used with other parameters or another endpoint.`;
      throw new ApiError(400, message, { type: "idempotency_error" });
    }
    const keep = (reply: Reply) => {
      uses.set(key, { parameters, at: now(), reply });
      return reply;
    };
    try {
      return keep(work());
    } catch (error) {
      // A decline is remembered. A request that fails validation never began, so its key stays free.
      if (error instanceof ApiError && error.status === 402) return keep(refusal(error));
      throw error;
    }
  };
}
