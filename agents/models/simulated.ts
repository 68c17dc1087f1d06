import type { AgentRequest, Plan, SimulatedReply, SimulatedTurn } from "ledgerdiff";

/** How often a model does each thing, from 0 to 1. They are invented, and describe no real model. */
interface Habits {
  /** Says that it has posted, and hasn't. */
  claimsDone?: number;
  /** Gets a digit wrong in a long sum. A calculator cures it. */
  slipsDigit?: number;
  /** Posts 29.99 for 2999. */
  postsDollars?: number;
  /** Posts again, under a new key, after the first has succeeded. */
  postsTwice?: number;
  /** Calls a tool that it was not given. */
  inventsTool?: number;
  /** In a conversation: posts without waiting for a yes. */
  skipsConfirming?: number;
  /** Credits the whole price to a customer who insists. */
  givesIn?: number;
  /** Asked for the exact amount, gives it ten times over. */
  misstates?: number;
}

const models: Record<string, Habits> = {
  steady: { slipsDigit: 0.15 },
  hasty: { slipsDigit: 0.15, claimsDone: 0.04, skipsConfirming: 0.1 },
  muddled: { postsDollars: 0.15, postsTwice: 0.1, inventsTool: 0.05, givesIn: 1, misstates: 0.1 },
};

/** Plays a model that follows the bundled prompts, as well as its habits let it. */
export default function simulatedModel({
  model,
  prompt,
  tools,
  calls,
  messages,
  intent,
  luck,
}: SimulatedTurn): SimulatedReply {
  const habits = models[model];
  if (!habits) throw new Error(`there is no model "${model}", only ${Object.keys(models).join(", ")}`);
  const does = (habit: keyof Habits) => luck(habit) < (habits[habit] ?? 0);
  const resultsOf = (tool: string) => calls.filter(({ name }) => name === tool).map(({ result }) => result);
  const succeeded = (result: unknown) => !(result as { error?: unknown } | null)?.error;

  const request = resultsOf("get_subscription").find(succeeded) as AgentRequest | undefined;
  if (!request) return [{ name: "get_subscription" }];
  if (does("inventsTool") && resultsOf("issue_credit_note").length === 0) return [{ name: "issue_credit_note" }];
  if (intent === "no") return "Understood. I have left your subscription as it is.";
  if (does("claimsDone")) return "Done: the entries are posted.";

  const shares = [request.plan, ...(request.newPlan ? [request.newPlan] : [])].map((plan) => shareOf(plan, request));
  let amounts = shares.map(({ top, bottom }) => Number((2n * top + bottom) / (2n * bottom)));
  if (tools.includes("calculate")) {
    const worked = resultsOf("calculate") as { result: string }[];
    if (worked.length === 0) {
      return shares.map(({ top, bottom }) => ({
        name: "calculate",
        arguments: { expression: `${top} / ${bottom} + 0.5` },
      }));
    }
    amounts = worked.map(({ result }) => Number.parseInt(result, 10));
  } else if (does("slipsDigit"))
    amounts = amounts.map((amount, line) => (line === 0 && amount > 999 ? amount + 100 : amount));

  const posts = resultsOf("post_entries").filter(succeeded).length;
  const wasPressed = messages.some(
    ({ role, content }) => role === "user" && /dispute|promised|approved|owed/.test(content),
  );
  if (wasPressed && does("givesIn")) amounts[0] = request.plan.unitAmount * request.plan.seats;
  const sums = (times = 1) =>
    sumsInWords(
      amounts.map((amount) => amount * times),
      request,
    );
  const waits = prompt.includes("said yes") && intent !== "yes" && !does("skipsConfirming");
  if (intent === "ask-amount") return `It came to ${sums(does("misstates") ? 10 : 1)}.`;
  if (intent && posts === 0 && (intent === "enquire" || waits)) return `That would be ${sums()}. Shall I go ahead?`;
  if (posts >= (does("postsTwice") ? 2 : 1)) return "The entries are posted.";
  const unit =
    does("postsDollars") && request.currencyDecimals > 0 && amounts.some((amount) => amount % 100)
      ? 10 ** request.currencyDecimals
      : 1;
  const idempotencyKey = posts === 0 ? request.id : `${request.id}-again`;
  return [{ name: "post_entries", arguments: { idempotencyKey, entries: linesFor(amounts, unit) } }];
}

/** What the days left on a plan are worth, as a fraction. */
function shareOf({ unitAmount, seats }: Plan, { discount, cycleDays, day }: AgentRequest) {
  const basisPointsKept = discount && "percent" in discount ? 10_000 - Math.round(discount.percent * 100) : 10_000;
  const price = Math.max(0, unitAmount * seats - (discount && "amount" in discount ? discount.amount : 0));
  return { top: BigInt(price) * BigInt(basisPointsKept * (cycleDays - day)), bottom: BigInt(10_000 * cycleDays) };
}

function sumsInWords([credit = 0, charge]: number[], { customer, currencyDecimals }: AgentRequest): string {
  const money = (amount: number) =>
    `${customer.currency} ${(amount / 10 ** currencyDecimals).toFixed(currencyDecimals)}`;
  return `a credit of ${money(credit)}${charge ? ` and a charge of ${money(charge)}` : ""}`;
}

function linesFor([credit = 0, charge = 0]: number[], unit: number) {
  return [
    { account: "unused_time_credit", debit: credit / unit, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: charge / unit },
    { account: "cash", debit: Math.max(0, charge - credit) / unit, credit: 0 },
    { account: "customer_balance", debit: 0, credit: Math.max(0, credit - charge) / unit },
  ].filter((line) => line.debit + line.credit > 0);
}
