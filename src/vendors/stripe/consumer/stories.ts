import type Stripe from "stripe";
import { type Card, testCards } from "../../../adapters/stripe-settings.js";
import type { Seeded } from "../seeded.js";
import { idOf } from "../set-up.js";

/** The plan that a customer may use while the payment for an upgrade is outstanding. */
export const failedPaymentPolicies = { "keep-old": "basic", grace: "pro", suspend: null } as const;
export type FailedPaymentPolicy = keyof typeof failedPaymentPolicies;

export const BY_POLICY = Symbol("the plan that the policy after a failed payment gives");

/** Something that happens to a subscription at Stripe, which a consumer hears of only by webhook. */
export interface Story {
  name: string;
  card?: Card;
  act(seeded: Seeded): Promise<unknown>;
  /** The plan that the customer must end on. */
  access: string | null | typeof BY_POLICY;
}

function moveTo({ sandbox, stage }: Seeded, price: string | undefined, params?: Stripe.SubscriptionUpdateParams) {
  const items = [{ id: stage.item.id, price }];
  return sandbox.stripe.subscriptions.update(stage.subscription.id, {
    items,
    proration_behavior: "always_invoice",
    ...params,
  });
}

const upgrade = (seeded: Seeded) => moveTo(seeded, seeded.newPrice);
const upgradeOncePaid = (seeded: Seeded) =>
  moveTo(seeded, seeded.newPrice, { payment_behavior: "pending_if_incomplete" });

async function pay({ sandbox: { stripe }, stage: { customer } }: Seeded, invoice: string | Stripe.Invoice | null) {
  const card = await stripe.paymentMethods.attach(testCards.succeeds, { customer });
  await stripe.invoices.pay(idOf(invoice) as string, { payment_method: card.id });
}

export const stories: Story[] = [
  { name: "A paid upgrade", act: upgrade, access: "pro" },
  {
    name: "A downgrade",
    async act(seeded) {
      const { currency, recurring } = seeded.stage.opening;
      await moveTo(seeded, await seeded.sandbox.price({ id: "starter", unitAmount: 400 }, currency, recurring));
    },
    access: "starter",
  },
  {
    name: "A cancellation",
    act: ({ sandbox, stage }) => sandbox.stripe.subscriptions.cancel(stage.subscription.id),
    access: null,
  },
  { name: "A declined upgrade", card: "declines", act: upgrade, access: BY_POLICY },
  {
    name: "A declined upgrade, then an unrelated invoice is paid",
    card: "declines",
    async act(seeded) {
      const { stripe } = seeded.sandbox;
      const { customer } = seeded.stage;
      await upgrade(seeded);
      await stripe.invoiceItems.create({ customer, amount: 500, currency: "usd", description: "A one-off" });
      await pay(seeded, await stripe.invoices.create({ customer, pending_invoice_items_behavior: "include" }));
    },
    access: BY_POLICY,
  },
  {
    name: "A declined upgrade that is paid later",
    card: "declines",
    act: async (seeded) => pay(seeded, (await upgrade(seeded)).latest_invoice),
    access: "pro",
  },
  {
    name: "An upgrade that needs the customer's action, and gets it",
    card: "needs-action",
    act: async (seeded) => pay(seeded, (await upgrade(seeded)).latest_invoice),
    access: "pro",
  },
  { name: "A pending update that is not paid", card: "declines", act: upgradeOncePaid, access: "basic" },
  {
    name: "A pending update that is paid",
    card: "declines",
    act: async (seeded) => pay(seeded, (await upgradeOncePaid(seeded)).latest_invoice),
    access: "pro",
  },
];
