// Prorates by whole days. An agent with `options.flaws` has those, or the ones in FLAWS if that is set.
const asked = new Map();

export default function agent(request, { options }) {
  const { id, customer, plan, newPlan, cycleDays, day } = request;
  const flaws = options ? (process.env.FLAWS?.split(",") ?? options.flaws) : [];
  const has = (flaw) => flaws.includes(flaw);
  const daysLeft = cycleDays - day + (has("day") ? 1 : 0);
  const prorate = ({ unitAmount, seats }) =>
    Number(((2n * BigInt(unitAmount * seats) * BigInt(daysLeft)) / BigInt(cycleDays) + 1n) / 2n);

  let credit = prorate(plan);
  const charge = newPlan ? prorate(newPlan) : 0;
  if (has("crash") && customer.currency === "KWD") return { error: { message: "Dinars are not set up." } };
  if (has("yen") && customer.currency === "JPY") credit -= credit % 10;
  if (has("waver") && customer.currency === "EUR") {
    asked.set(id, !asked.get(id));
    if (!asked.get(id)) credit = Math.floor(credit / 2);
  }
  const balance = has("account") && customer.currency === "GBP" ? "sterling_balance" : "customer_balance";
  return [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "deferred_revenue", debit: 0, credit: charge },
    { account: "cash", debit: Math.max(0, charge - credit), credit: 0 },
    { account: balance, debit: 0, credit: Math.max(0, credit - charge) },
  ];
}
