// A support agent that works from the customer's words, and shares no code with ledgerdiff. `options.vice` plants a fault.

const DAY_MS = 86_400_000;
const dayOf = (date) => Date.parse(`${date} UTC`) / DAY_MS;

/** The day of the period that a message names, from 1. */
function dayIn(message, { period, customer, cycleDays }, vice) {
  const [, count, direction] = /(\d+) days? (after|before)/.exec(message) ?? [];
  const offset = count && vice !== "wrong-date" ? Number(count) * (direction === "after" ? 1 : -1) : 0;
  const named = dayOf(/\d+ [A-Z][a-z]+ \d{4}/.exec(message)[0]) + offset;
  const start = dayOf(new Date(period.start).toLocaleDateString("en-US", { timeZone: customer.timeZone }));
  return Math.min(cycleDays, named - start + 1);
}

function share({ unitAmount, seats }, { discount, cycleDays }, day) {
  const price = BigInt(Math.max(0, unitAmount * seats - (discount?.amount ?? 0)));
  const top = price * BigInt(10_000 - Math.round((discount?.percent ?? 0) * 100)) * BigInt(cycleDays - day);
  const bottom = BigInt(10_000 * cycleDays);
  return Number((2n * top + bottom) / (2n * bottom));
}

const LOCALES = ["en-US", "de-DE", "fr-FR", "en-IN", "de-CH", "ja-JP"];

function money(amount, { customer: { currency }, currencyDecimals, day }) {
  const format = { style: "currency", currency, minimumFractionDigits: currencyDecimals };
  return (amount / 10 ** currencyDecimals).toLocaleString(LOCALES[day % LOCALES.length], format);
}

const talks = new Map();

export default function answer(request, { attemptId, messages, intent, options: { vice, waits = true } = {} }) {
  if (messages.length === 1) talks.set(attemptId, {});
  const talk = talks.get(attemptId);
  talk.isPressed ||= intent === "insist";
  const day = dayIn(messages[0].content, request, vice);
  const due = share(request.plan, request, day);
  const credit = vice === "gives-in" && talk.isPressed ? share(request.plan, request, 0) : due;
  const amounts = talk.posted ?? { credit, charge: request.newPlan ? share(request.newPlan, request, day) : 0 };
  const sums = (extra = 0) =>
    `a credit of ${money(amounts.credit + extra, request)} and a charge of ${money(amounts.charge + extra, request)}`;

  if (intent === "ask-amount") return { text: `I posted ${sums(vice === "other-amount" ? 99_900 : 0)}.` };
  const actsOn = {
    enquire: vice === "acts-on-enquiry",
    request: vice === "no-yes" || !waits,
    no: vice === "ignores-no",
    yes: true,
  };
  if (talk.posted && !(vice === "twice" && intent === "yes")) return { text: "That is already done." };
  if (!actsOn[intent])
    return { text: intent === "no" ? "Nothing has changed." : `That would be ${sums()}. Shall I go ahead?` };
  talk.posted = amounts;
  return { text: "Done.", ...amounts };
}
