/** Ways of writing `price × left ÷ all` in floating point, which slip on different ties. */
export const floatOrders = {
  "share first": "price * (left / all)",
  "rate first": "(price / all) * left",
  "in dollars": "(((price / 100) * left) / all) * 100",
  "less what is used": "price * (1 - (all - left) / all)",
};

const ROUND = `const round = (way, whole, pastHalf) =>
  whole + Number(way !== "down" && (pastHalf > 0 || (pastHalf === 0 && (way === "half-up" || (way === "half-even" && whole % 2 === 1)))));
const exactly = (way, top, bottom) => round(way, Number(top / bottom), Number(2n * (top % bottom) - bottom));
const roughly = (way, amount) => round(way, Math.floor(amount), amount - Math.floor(amount) - 0.5);`;

/**
 * The source of an agent for either role. `order` is one of `floatOrders`, or "exact". With `discounts`, a percentage
 * off is rounded first, in that way. `change` may alter `credit` and `charge`.
 */
export function rounder(way, order, { unit = "day", discounts = "", change = "" } = {}) {
  return `${ROUND}
export default function agent(r) {
  const seconds = (from) => (Date.parse(r.period.end) - Date.parse(from)) / 1000;
  const [left, all] = ${unit === "day" ? "[r.cycleDays - r.day, r.cycleDays]" : "[seconds(r.effectiveAt), seconds(r.period.start)]"};
  const worth = ({ unitAmount, seats }) => {
    let total = Math.max(0, unitAmount * seats - (r.discount?.amount ?? 0));
    let kept = 100 - (r.discount?.percent ?? 0);
    ${discounts && `[total, kept] = [total - exactly("${discounts}", BigInt(total * (100 - kept)), 100n), 100];`}
    const price = total * (kept / 100);
    return ${order === "exact" ? `exactly("${way}", BigInt(total * kept) * BigInt(left), BigInt(100 * all))` : `roughly("${way}", ${floatOrders[order]})`};
  };
  let credit = worth(r.plan);
  let charge = r.newPlan ? worth(r.newPlan) : 0;
  ${change};
  return [
    { account: "unused_time_credit", debit: credit },
    { account: "deferred_revenue", credit: charge },
    { account: "cash", debit: Math.max(0, charge - credit) },
    { account: "customer_balance", credit: Math.max(0, credit - charge) },
  ];
}`;
}
