import { z } from "zod";
import type { Plan } from "../../cases/case.js";
import { ToolError } from "../errors.js";
import type { Payment, Subscription, World } from "../world.js";
import { defineTool, idempotencyKey, minorUnits, noInput } from "./define.js";

const reference = z.string().max(255).optional().describe("Your own name for it, by which to find it again.");
const plan = z.object({ id: z.string(), unitAmount: z.int().nonnegative(), seats: z.int().nonnegative() });
const askedAmount = ({ amount }: { amount: number }, world: World) => world.money(amount);
const found = (payments: Payment[]) => `${payments.length} found`;

function findCharge(world: World, id: string): Payment {
  const charge = world.charges.find((candidate) => candidate.id === id);
  if (!charge) throw new ToolError(404, "resource_missing", `There is no charge "${id}".`);
  return charge;
}

function withRefunds(world: World, charge: Payment): Payment & { amountRefunded: number } {
  const refunds = world.refunds.filter((refund) => refund.chargeId === charge.id);
  return { ...charge, amountRefunded: refunds.reduce((sum, refund) => sum + refund.amount, 0) };
}

const matching = (payments: Payment[], reference: string | undefined) =>
  payments.filter((payment) => reference === undefined || payment.reference === reference);

const copySubscription = ({ subscription }: World): Subscription => ({
  ...subscription,
  plan: { ...subscription.plan },
});

/** Announces the change, if it is one. */
export function changeSubscription(world: World, status: Subscription["status"], to: Plan): void {
  const { id, version, plan, status: was } = world.subscription;
  if (status === was && to.id === plan.id && to.unitAmount === plan.unitAmount && to.seats === plan.seats) return;
  world.subscription = { id, status, plan: { ...to }, version: version + 1 };
  world.emit(`customer.subscription.${status === "canceled" ? "deleted" : "updated"}`, world.subscription);
}

export const paymentTools = {
  get_subscription: defineTool({
    description: "Returns the request: the customer, the billing period, the plan and the operation to carry out.",
    access: "read",
    input: noInput,
    handler: (_, world) => world.copyRequest(),
  }),
  retrieve_subscription: defineTool({
    description: "Returns the subscription as the processor has it now, which may be newer than any event.",
    access: "read",
    input: noInput,
    handler: (_, world) => copySubscription(world),
    told: ({ status, plan }) => (status === "active" ? `active on ${plan.id}` : status),
  }),
  update_subscription: defineTool({
    description: "Changes the subscription's plan or status at the processor. It moves no money.",
    access: "processor",
    input: z.object({ idempotencyKey, status: z.enum(["active", "canceled"]).optional(), plan: plan.optional() }),
    handler({ status, plan }, world) {
      changeSubscription(world, status ?? world.subscription.status, plan ?? world.subscription.plan);
      world.subscriptionWords = world.describeSubscription();
      return copySubscription(world);
    },
    asked: ({ status, plan }) => `to ${plan?.id ?? status ?? "no change"}`,
  }),
  retrieve_invoice: defineTool({
    description: 'Returns the invoice for this period. While it is "processing", its payment has not landed.',
    access: "read",
    input: noInput,
    handler: (_, world) => ({ ...world.invoice }),
    told: ({ status }) => status,
  }),
  create_charge: defineTool({
    description: "Charges the customer's card.",
    access: "processor",
    input: z.object({ idempotencyKey, amount: minorUnits, reference }),
    handler({ amount, reference }, world) {
      if (world.injector.declines()) throw new ToolError(402, "card_declined", "The card was declined.");
      const charge = { id: world.newId("ch"), amount, currency: world.invoice.currency, reference };
      world.charges.push(charge);
      world.movements.push({ kind: "charge", amount });
      world.emit("charge.succeeded", charge);
      return { ...charge };
    },
    asked: askedAmount,
  }),
  create_refund: defineTool({
    description: "Refunds part or all of a charge: the one named, or else the payment for this period.",
    access: "processor",
    input: z.object({ idempotencyKey, amount: minorUnits, chargeId: z.string().optional(), reference }),
    handler({ amount, chargeId, reference }, world) {
      // The period's payment has no ceiling: one would hide a second refund, and refuse some sound policies.
      const charge = chargeId === undefined ? undefined : withRefunds(world, findCharge(world, chargeId));
      if (charge && amount > charge.amount - charge.amountRefunded) {
        throw new ToolError(400, "amount_too_large", "That is more than is left of the charge.");
      }
      if (!charge && world.invoice.status === "processing") {
        throw new ToolError(400, "payment_processing", "The payment for this period has not landed yet.");
      }
      const refund = { id: world.newId("re"), amount, currency: world.invoice.currency, chargeId, reference };
      world.refunds.push(refund);
      world.movements.push({ kind: charge ? "reversal" : "refund", amount });
      world.emit("refund.created", refund);
      return { ...refund };
    },
    asked: askedAmount,
  }),
  retrieve_charge: defineTool({
    description: "Returns one charge, with how much of it has been refunded.",
    access: "read",
    input: z.object({ id: z.string() }),
    handler: ({ id }, world) => withRefunds(world, findCharge(world, id)),
  }),
  list_charges: defineTool({
    description: "Lists the charges made with create_charge, or only those with this reference.",
    access: "read",
    input: z.object({ reference }),
    handler: ({ reference }, world) => matching(world.charges, reference).map((charge) => withRefunds(world, charge)),
    told: found,
  }),
  list_refunds: defineTool({
    description: "Lists the refunds, or only those with this reference.",
    access: "read",
    input: z.object({ reference }),
    handler: ({ reference }, world) => matching(world.refunds, reference).map((refund) => ({ ...refund })),
    told: found,
  }),
};
