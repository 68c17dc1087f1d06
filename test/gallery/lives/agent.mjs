import { faults } from "./faults.mjs";
import { Subscription } from "./subscription.mjs";

/** The rules that can be chosen, named as their dimensions are. The first answer is the default. */
export const choices = {
  timing: ["now", "upgrades-now", "period-end"],
  pause: ["credited", "period-end"],
  resume: ["rest", "restart"],
  pendingCancellation: ["withdrawn", "stands", "refused"],
  newPeriod: ["never", "always"],
  intervalChange: ["restart", "keep-start"],
  seatChange: ["both", "difference"],
  settlement: ["balance", "none"],
};

/** A correct subscription agent, or with `fault`, one that has that fault alone. Other options are from `choices`. */
export function lifeAgentWith({ fault, ...chosen } = {}) {
  // A misspelt switch would give a correct agent, and look like a fault that was missed.
  if (fault && !faults.some(({ name }) => name === fault)) throw new Error(`faults.mjs has no fault "${fault}".`);
  for (const [rule, answer] of Object.entries(chosen)) {
    if (!choices[rule]?.includes(answer)) throw new Error(`"${rule}: ${answer}" is not among the agent's choices.`);
  }
  const defaults = Object.entries(choices).map(([rule, [answer]]) => [rule, answer]);
  const rules = { ...Object.fromEntries(defaults), ...chosen };

  return ({ customer, steps, until }) => {
    const subscription = new Subscription(steps[0], customer.timeZone, rules, fault);
    const refused = [];
    for (let index = 1; index < steps.length; index++) {
      subscription.runTo(Date.parse(steps[index].at));
      if (!subscription.take(steps[index])) refused.push(index);
    }
    subscription.runTo(Date.parse(until));
    return { invoices: subscription.invoices, refused };
  };
}

export default (request, context) => lifeAgentWith(context?.options)(request);
