/** The dimensions that the design lists with their values, as a space small enough to search in full. */
export const space = {
  timeUnit: ["day", "second", "minute", "month"],
  effectiveDay: ["used", "unused"],
  divisor: ["actual", "30", "30/360", "365"],
  timeZone: ["customer", "utc"],
  rounding: ["half-up", "half-even", "half-down", "down", "up"],
  discountRounding: ["exact", "price", "discount"],
  roundAt: ["line", "net", "seat", "daily-rate", "fraction"],
  creditBasis: ["paid", "list"],
};

export const allPolicies = Object.entries(space).reduce(
  (policies, [name, values]) => policies.flatMap((policy) => values.map((value) => ({ ...policy, [name]: value }))),
  [{}],
);

/** Every smallest set of dimensions that separates a policy that acts like `first` from one that acts like `second`. */
export function smallestSets(first, second, actsLikeFirst, actsLikeSecond) {
  const [ones, others] = [
    allPolicies.filter((p) => actsLikeFirst(first, p)),
    allPolicies.filter((p) => actsLikeSecond(second, p)),
  ];
  const sets = ones.flatMap((one) =>
    others.map((other) =>
      Object.keys(space)
        .filter((name) => one[name] !== other[name])
        .sort(),
    ),
  );
  const fewest = sets.reduce((least, set) => Math.min(least, set.length), Number.POSITIVE_INFINITY);
  return [...new Set(sets.filter((set) => set.length === fewest).map(String))];
}
