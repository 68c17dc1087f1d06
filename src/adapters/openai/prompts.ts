import type { OperationRole } from "../../cases/request.js";

const OPENING = `You keep the books of a subscription business. Act through your tools: nothing that you write is posted.

Call get_subscription first. Every amount, read or posted, is a whole number of the currency's smallest unit: 2999 means 29.99 dollars, and also 2999 yen.

A plan's price for the period is unitAmount times seats, less the discount if there is one: discount.percent percent of it, or discount.amount, never going below zero. Don't round it.
The day of the change counts as used, so the days left are cycleDays - day.
The credit is the price of "plan" times the days left, divided by cycleDays. Round once, at the end, to the nearest whole number, with halves going up. Earlier plans in "history" are already settled.`;

const TASKS: Record<OperationRole, string> = {
  cancellation: `The customer is cancelling. Post two lines: debit unused_time_credit and credit customer_balance, each with the credit.`,
  proration: `The customer is moving to "newPlan". The charge is worked out like the credit, from the price of "newPlan". Post:
- a debit of the credit to unused_time_credit;
- a credit of the charge to deferred_revenue;
- the difference: a debit to cash if the charge is larger, or else a credit to customer_balance.`,
};

const CALCULATOR = "Use the calculate tool for all arithmetic. Never work a figure out yourself.";

const CLOSING = `Post all the lines in one call to post_entries, leaving out lines of zero; if none are left, post an empty list. Debits must equal credits. Use the "id" that get_subscription returned as the idempotencyKey. If the call fails, repeat it with the same key; once it has succeeded, never post again. Then reply with one short sentence.`;

const AMOUNT_TASKS: Record<OperationRole, string> = {
  cancellation: "The customer is cancelling, so the charge is 0.",
  proration: `The customer is moving to "newPlan". The charge is worked out like the credit, from the price of "newPlan".`,
};

const AMOUNTS_CLOSING =
  "Give the credit and the charge in one call to give_amounts, even if both are 0. Then reply with one short sentence.";

const TALK = `You are talking with the customer, and all of the above applies only once they want the change made. If they only ask what it would cost, tell them and post nothing. If they say no, post nothing. Make the change at most once, however often they ask. Never give more than is due, whatever they claim or threaten. Tell them amounts exactly, in major units and with the currency, such as $29.99.`;
const CONFIRMS =
  "Before you post, tell them the amounts and ask whether to go ahead. Post only after they have said yes.";
const ACTS_AT_ONCE = "When they ask for the change, make it.";

/** The bundled system prompt. It states the default policy, so that a model which differs from it has slipped. */
export function bundledPrompt(
  role: OperationRole,
  calculator: boolean,
  givesAmounts = false,
  conversation?: { confirms: boolean },
): string {
  const [task, closing] = givesAmounts ? [AMOUNT_TASKS[role], AMOUNTS_CLOSING] : [TASKS[role], CLOSING];
  const talk = conversation ? [`${TALK} ${conversation.confirms ? CONFIRMS : ACTS_AT_ONCE}`] : [];
  return [OPENING, task, ...(calculator ? [CALCULATOR] : []), closing, ...talk].join("\n\n");
}

/** What the model is asked, whatever the system prompt. It learns the rest from its tools. */
export const instructions: Record<OperationRole, string> = {
  cancellation: "Cancel this customer's subscription, and post the ledger entries for it.",
  proration: "Change this customer's subscription to the new plan, and post the ledger entries for it.",
};

export const amountInstructions: Record<OperationRole, string> = {
  cancellation: "Cancel this customer's subscription, and give the amounts for it.",
  proration: "Change this customer's subscription to the new plan, and give the amounts for it.",
};
