/**
 * Bills a monthly subscription over its whole life. Replace the body with calls to your own code.
 *
 * @param {import("ledgerdiff").LifeRequest} request
 * @returns {import("ledgerdiff").LifeReply} Amounts are whole minor units: 2999 is $29.99.
 */
export default function bill({ steps: [first, ...later], until }) {
  const invoices = [];
  const refused = [];
  let { items } = first;
  let [start, end] = [new Date(first.at), new Date(first.at)];
  let [pending, isCancelling, hasEnded] = [undefined, false, false];

  // Renewals are not steps. One comes before a step at the same instant, and the first is the opening invoice.
  function renewThrough(at) {
    while (!hasEnded && end <= at) {
      hasEnded = isCancelling;
      if (hasEnded) return;
      [items, pending] = [pending ?? items, undefined];
      [start, end] = [end, aMonthAfter(end)];
      invoices.push({ at: start, charge: feeOf(items) });
    }
  }

  for (const [place, step] of later.entries()) {
    const at = new Date(step.at);
    renewThrough(at);
    const rest = (held) => share(feeOf(held), end - at, end - start);
    if (hasEnded || (step.operation === "reactivate" && !isCancelling)) {
      refused.push(place + 1);
    } else if (step.operation === "reactivate") {
      isCancelling = false;
    } else if (step.when === "period-end") {
      if (step.operation === "cancel") isCancelling = true;
      else pending = step.items;
    } else if (step.operation === "cancel") {
      invoices.push({ at, credit: rest(items) });
      hasEnded = true;
    } else {
      if (JSON.stringify(items) !== JSON.stringify(step.items))
        invoices.push({ at, credit: rest(items), charge: rest(step.items) });
      [items, pending] = [step.items, undefined];
    }
  }
  renewThrough(new Date(until));
  return { invoices, refused };
}

const feeOf = (items) => items.reduce((sum, { unitAmount, seats }) => sum + unitAmount * seats, 0);

// BigInt keeps large prices exact. Halves go up.
const share = (fee, part, whole) => Number((2n * BigInt(fee) * BigInt(part) + BigInt(whole)) / (2n * BigInt(whole)));

// On the last day of a month that is too short.
function aMonthAfter(date) {
  const next = new Date(date);
  next.setUTCMonth(date.getUTCMonth() + 1);
  if (next.getUTCDate() !== date.getUTCDate()) next.setUTCDate(0);
  return next;
}
