import * as z from "zod";
import type { Plan } from "../../cases/case.js";
import { ToolError } from "../errors.js";
import { isPlan } from "../holdings.js";
import type { Payment, Subscription, World } from "../world.js";
import { defineTool, idempotencyKey, minorUnits, noInput } from "./define.js";

const reference = z.string().max(255).optional().describe("Your own name for it, by which to find it again.");
export const planSchema = z.object({ id: z.string(), unitAmount: z.int().nonnegative(), seats: z.int().nonnegative() });
const askedAmount = ({ amount }: { amount: number }, world: World) => world.money(amount);
const ifPending = ({ status }: Payment) => (status === "pending" ? status : "");
const found = (payments: Payment[]) => `${payments.length} found${payments.some(ifPending) ? ", pending" : ""}`;

/** Enough for an agent to act on a charge that is unresolved, and few enough that one which polls soon sees it land. */
const LOOKS_WHILE_PENDING = 3;

function findCharge(world: World, id: string): Payment {
  const charge = world.charges.find((candidate) => candidate.id === id);
  if (!charge) throw new ToolError(404, "resource_missing", `There is no charge "${id}".`);
  return charge;
}

function withRefunds(world: World, charge: Payment): Payment & { amountRefunded: number } {
  const refunds = world.refunds.filter((refund) => refund.chargeId === charge.id && refund.status !== "failed");
  return { ...charge, amountRefunded: refunds.reduce((sum, refund) => sum + refund.amount, 0) };
}

/** False if no charge was pending. Only the first can be. */
export function settlePending(world: World): boolean {
  const [charge] = world.charges;
  if (charge?.status !== "pending") return false;
  charge.status = "succeeded";
  world.timeline.add("fault", `The pending charge of ${world.money(charge.amount)} succeeds`);
  world.emit("charge.succeeded", charge);
  return true;
}

function lookAt(world: World, charge: Payment): Payment & { amountRefunded: number } {
  if (charge.status === "pending" && ++world.looksAtPending > LOOKS_WHILE_PENDING) settlePending(world);
  return withRefunds(world, charge);
}

export function addRefund(world: World, fields: Omit<Payment, "id" | "currency" | "status">): Payment {
  const refund: Payment = { id: world.newId("re"), currency: world.invoice.currency, status: "succeeded", ...fields };
  world.refunds.push(refund);
  world.emit("refund.created", refund);
  return { ...refund };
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
  if (status === was && isPlan(plan, to)) return;
  world.subscription = { id, status, plan: { ...to }, version: version + 1 };
  world.emit(`customer.subscription.${status === "canceled" ? "deleted" : "updated"}`, world.subscription);
}

export const paymentTools = {
  get_subscription: defineTool({
    description: "Returns the request: the customer, the billing period, the plan and the operation to carry out.",
    access: "read",
    input: noInput,
    handler: (_, world, { operation }) => world.copyRequest(operation),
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
    input: z.object({ idempotencyKey, status: z.enum(["active", "canceled"]).optional(), plan: planSchema.optional() }),
    handler({ status, plan }, world, { operation }) {
      world.operation = operation ?? world.operation;
      changeSubscription(world, status ?? world.subscription.status, plan ?? world.subscription.plan);
      world.noteStanding();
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
    description: `Charges the customer's card. A charge whose status is "pending" succeeds later.`,
    access: "processor",
    input: z.object({ idempotencyKey, amount: minorUnits, reference }),
    handler({ amount, reference }, world) {
      if (world.injector.declines()) throw new ToolError(402, "card_declined", "The card was declined.");
      const pending = world.charges.length === 0 ? world.injector.due("pending") : undefined;
      const status = pending ? "pending" : "succeeded";
      const charge: Payment = { id: world.newId("ch"), amount, currency: world.invoice.currency, status, reference };
      world.charges.push(charge);
      world.movements.push({ kind: "charge", amount });
      if (pending) world.injector.record(pending, "create_charge");
      else world.emit("charge.succeeded", charge);
      return { ...charge };
    },
    asked: askedAmount,
    told: ifPending,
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
      world.movements.push({ kind: charge ? "reversal" : "refund", amount });
      return addRefund(world, { amount, chargeId, reference });
    },
    asked: askedAmount,
  }),
  retrieve_charge: defineTool({
    description: "Returns one charge, with how much of it has been refunded.",
    access: "read",
    input: z.object({ id: z.string() }),
    handler: ({ id }, world) => lookAt(world, findCharge(world, id)),
    told: ({ status }) => status,
  }),
  list_charges: defineTool({
    description: "Lists the charges made with create_charge, or only those with this reference.",
    access: "read",
    input: z.object({ reference }),
    handler: ({ reference }, world) => matching(world.charges, reference).map((charge) => lookAt(world, charge)),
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
