import type Stripe from "stripe";
import { type StripeSettings, stripeSettings } from "../../adapters/stripe-settings.js";
import { PlayEnded, ToolError, type VendorPort } from "../../world/play.js";
import { observationOf } from "./answer.js";
import { addBystander } from "./bystander.js";
import { stripeClient } from "./client.js";
import { ApiError } from "./fake/api-error.js";
import { createStripeFake, type FakeOptions } from "./fake/fake.js";
import { listen } from "./fake/listen.js";
import { type Middleware, type Reply, refusal } from "./fake/middleware.js";
import { SIMULATED_KEY } from "./key.js";
import { Sandbox } from "./sandbox.js";
import { scriptFor } from "./script.js";
import { setUp } from "./set-up.js";

/** A fake that holds one case, and is from now on part of one pass through the world. */
export type Seeded = Awaited<ReturnType<typeof seed>>;
export type FakeSeat = Awaited<ReturnType<typeof openFakeSeat>>;

export interface SeedOptions extends Partial<Pick<StripeSettings, "billingMode" | "card">> {
  /** Which events are sent. By default, all that follow the setting up. */
  sends?(event: Stripe.Event, settingUp: boolean): boolean;
  /** Adds another customer, whom the operation must leave alone. */
  hasBystander?: boolean;
}

/** Every billing integration hears of these. It need not subscribe to those of payments or customers. */
export const isOfBilling = ({ type }: Stripe.Event) => /^(customer\.subscription|invoice|refund)\./.test(type);

/** The one address that a service knows, behind which each pass has a fake of its own. So passes must take turns. */
export async function openFakeSeat(listenPort: number | undefined) {
  let current = createStripeFake();
  return {
    ...(await listen((request) => current.fetch(request), listenPort)),
    async seed(port: VendorPort, options: SeedOptions): Promise<Seeded> {
      const seeded = await seed(port, options).catch((error) => {
        throw new PlayEnded(observationOf(error));
      });
      current = seeded.fake;
      return seeded;
    },
  };
}

async function seed(port: VendorPort, { sends, hasBystander, ...settings }: SeedOptions) {
  let settingUp = true;
  const onEvent = (event: Stripe.Event) => {
    if (!settingUp) port.setSubscription(words());
    if (sends?.(event, settingUp) ?? !settingUp)
      port.emit(event.type, event.data.object, event, !sends && !isOfBilling(event));
  };
  const options: FakeOptions = { onEvent: sends && onEvent, listsClocks: true };
  const fake = createStripeFake(options);
  const sandbox = new Sandbox(stripeClient(SIMULATED_KEY, fake.send), port.attemptId, new AbortController().signal);
  const script = scriptFor(port.request);
  const { opening, start, offsetSeconds, target } = script;
  const stage = await setUp(sandbox, stripeSettings.parse(settings), opening, start, offsetSeconds);
  // A cancellation has none.
  const newPrice = target && (await sandbox.price(target.plan, opening.currency, target.recurring));
  const bystander = hasBystander ? await addBystander(sandbox.stripe, fake.account, stage) : undefined;

  /** The subscription as it is now, in words. An update that waits for a payment changes nothing, and lapses. */
  function words(): string {
    const { status, items, cancel_at_period_end } = fake.account.get("subscription", stage.subscription.id);
    const plans = items.data.map(({ price, quantity }) => `${price.nickname} × ${quantity}`).join(" and ");
    const until = cancel_at_period_end ? " until the period ends" : "";
    return `${status} on ${plans}${until}`;
  }

  const lacks: { write?: string; read?: string } = {};
  // An agent that got its work done without something that it only wanted to read has been tested.
  const lacked = (hasWorked: boolean) => lacks.write ?? (hasWorked ? undefined : lacks.read);

  const charged = new Set<string>();
  settingUp = false;
  port.setSubscription(words());
  Object.assign(options, {
    onEvent,
    middleware: throughWorld(port),
    onLack({ message }, writes) {
      lacks[writes ? "write" : "read"] ??= message;
    },
    declines: () => port.declines(),
    onMovement({ kind, paymentIntent, amount }) {
      if (fake.account.get("payment_intent", paymentIntent).customer === bystander?.id) return;
      port.move({ kind: kind === "refund" && charged.has(paymentIntent) ? "reversal" : kind, amount });
      if (kind === "charge") charged.add(paymentIntent);
    },
  } satisfies FakeOptions);
  return { fake, sandbox, stage, script, newPrice, words, bystander, lacked };
}

/** The fake's own refusal, on its way through the world's idempotency keys. */
class Refused extends ToolError {
  constructor(readonly refused: ApiError) {
    super(refused.status, refused.details.code ?? "invalid_request", refused.message);
  }
}

/** Every request goes through the world, which injects the schedule's faults and keeps the idempotency keys. */
function throughWorld(port: VendorPort): Middleware {
  return async ({ name, writes, idempotencyKey, parameters }, work) => {
    const commit = () => {
      try {
        return work();
      } catch (error) {
        throw error instanceof ApiError ? new Refused(error) : error;
      }
    };
    try {
      return await port.call({ name, idempotencyKey, parameters, access: writes ? "processor" : "read" }, commit);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      return injected(error);
    }
  };
}

/**
 * A timeout is a 504 at once, so that nothing waits on real time. The SDK is told not to retry: its own retries reuse
 * a key that it made up, which would hide a missing key that an outage of a few more seconds exposes.
 */
function injected(error: ToolError): Reply {
  const { status, code, message } = error;
  const type = code.startsWith("idempotency")
    ? "idempotency_error"
    : status >= 500
      ? "api_error"
      : "invalid_request_error";
  const reply = refusal(error instanceof Refused ? error.refused : new ApiError(status, message, { type, code }));
  return { ...reply, headers: { "Stripe-Should-Retry": "false" } };
}
