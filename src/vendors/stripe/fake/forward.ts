import { setTimeout as sleep } from "node:timers/promises";
import type Stripe from "stripe";
import { post } from "../../../adapters/http/post.js";
import { inTurn } from "../../../base/in-turn.js";
import { signWebhook } from "../../../world/signature.js";
import { isSuccess } from "../../../world/status.js";

const TIMEOUT_MS = 10_000;
const RETRY_WAITS_MS = [1000, 5000, 30_000];

/** Posts each event, signed, to an endpoint: one at a time, and again later if it isn't accepted. */
export function forwarder(url: string, secret: string, signal: AbortSignal, log: (line: string) => void) {
  const turn = inTurn();

  async function deliver(event: Stripe.Event): Promise<boolean> {
    const { headers, body } = signWebhook(JSON.stringify(event, null, 2), [secret]);
    const limit = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const { status } = await post(new URL(url), { headers, signal: limit }, body).reply.catch(() => ({ status: 0 }));
    log(`${event.id} ${event.type}: ${status || "no answer"}`);
    return isSuccess(status);
  }

  return async (event: Stripe.Event): Promise<void> => {
    for (const waitMs of [0, ...RETRY_WAITS_MS]) {
      await sleep(waitMs, undefined, { signal }).catch(() => {});
      if (signal.aborted || (await turn(() => deliver(event)))) return;
    }
  };
}
