// Stands for code that a team already has: its own field names, decimal amounts and account numbers.

function toUnits(decimal, places) {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(places, "0"));
}

function toDecimal(units, places) {
  const digits = String(units).padStart(places + 1, "0");
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

exports.closeSubscription = ({ unit_price, quantity, coupon, term_days, days_served, precision }) => {
  const gross = toUnits(unit_price, precision) * BigInt(quantity) - toUnits(coupon?.amount_off ?? "0", precision);
  const kept = 10_000n - toUnits(coupon?.percent_off ?? "0", 2);
  const owed = (gross > 0n ? gross : 0n) * kept * BigInt(term_days - days_served);
  const amount = toDecimal((owed / BigInt(term_days) + 5000n) / 10_000n, precision);
  return {
    journal: [
      { gl_code: "4910 Sales returns", type: "DR", amount },
      { gl_code: "2150 Customer credits", type: "CR", amount },
    ],
  };
};
