import type { Driver } from "./driver.js";
import { addRefund } from "./tools/payments.js";

// What happens to refunds at the processor once an operation has settled.

/** The bank sends the agent's first refund back. The money never reached the customer, so it is no longer a movement. */
export async function failRefund(driver: Driver): Promise<void> {
  const { world } = driver;
  const fault = world.injector.due("refund-fails");
  const [refund] = world.refunds;
  if (!fault || !refund) return;
  world.injector.record(fault, "create_refund");
  driver.wait("next-day");
  refund.status = "failed";
  const place = world.movements.findIndex(({ kind }) => kind !== "charge");
  world.movements.splice(place, 1);
  world.timeline.add("fault", `The refund of ${world.money(refund.amount)} fails, and the money comes back`);
  world.events.push({ type: "refund.failed", object: refund, isOptional: true });
  await driver.settle();
}

/** Gives the total. Two unequal refunds catch an agent that books the whole payment, or the running total, for each. */
export async function refundOutside(driver: Driver): Promise<number> {
  const { world } = driver;
  const tenth = Math.floor(world.invoice.amount / 10);
  if (tenth === 0 || world.invoice.status !== "paid" || !world.injector.fire("outside-refund")) return 0;
  for (const amount of [tenth, 3 * tenth]) {
    world.timeline.add("fault", `Someone refunds ${world.money(amount)} of the period's payment at the processor`);
    addRefund(world, { amount, origin: "dashboard" });
    await driver.settle();
  }
  return 4 * tenth;
}
