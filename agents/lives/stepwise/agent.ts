import type { LifeReply, LifeRequest } from "ledgerdiff";
import { secondsOf } from "./clock.js";
import { Subscription } from "./subscription.js";

/**
 * A subscription, as a payments team would write it: a state machine that takes one event at a time. Time is counted in
 * seconds, a billing day of the 31st comes back after February, and a customer who changes plan is taken to be staying,
 * so a pending cancellation is withdrawn. `../timeline/agent.ts` chose otherwise on all three.
 */
export default function bill({ customer, steps: [first, ...later], until }: LifeRequest): LifeReply {
  if (first?.operation !== "subscribe") throw new Error('A life begins with a "subscribe" step.');
  const subscription = new Subscription(first, customer.timeZone);
  const refused: number[] = [];
  for (const [place, step] of later.entries()) {
    subscription.advanceTo(secondsOf(step.at));
    if (!subscription.accept(step)) refused.push(place + 1);
  }
  subscription.advanceTo(secondsOf(until));
  return { invoices: subscription.invoices, refused };
}
