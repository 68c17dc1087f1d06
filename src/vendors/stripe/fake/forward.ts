import type Stripe from "stripe";
import { post } from "../../../adapters/http/post.js";
import { inTurn } from "../../../base/queues.js";
import { retry } from "../../../base/retry.js";
import { signWebhook } from "../../../world/signature.js";
import { isSuccess } from "../../../world/status.js";

const TIMEOUT_MS = 10_000;
const REDELIVERY = { retries: 3, minTimeout: 1000, factor: 5.5 };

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
    const policy = { ...REDELIVERY, signal, while: (accepted: boolean) => !accepted };
    // It rejects only when the fake is stopped.
    await retry(() => turn(deliver, event), policy).catch(() => {});
  };
}
