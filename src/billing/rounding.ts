export const roundings = ["half-up", "half-even", "half-down", "down", "up"] as const;

/** Acts on magnitudes: `down` is toward zero and `up` is away from it. */
export type Rounding = (typeof roundings)[number];

/** `amount × numerator ÷ denominator` for whole numbers, exact however large the product grows. */
export function scale(amount: number, numerator: number, denominator: number, rounding: Rounding): number {
  const product = amount * numerator;
  const size = Math.abs(product);
  let whole: number;
  let remainder: number;
  if (size <= Number.MAX_SAFE_INTEGER) {
    whole = Math.floor(size / denominator);
    remainder = size - whole * denominator;
  } else {
    const exact = BigInt(Math.abs(amount)) * BigInt(Math.abs(numerator));
    whole = Number(exact / BigInt(denominator));
    remainder = Number(exact % BigInt(denominator));
  }
  const rounded = remainder > 0 && goesUp(whole, 2 * remainder - denominator, rounding) ? whole + 1 : whole;
  return product < 0 ? 0 - rounded : rounded;
}

function goesUp(whole: number, pastHalf: number, rounding: Rounding): boolean {
  if (rounding === "down") return false;
  if (rounding === "up") return true;
  if (pastHalf !== 0) return pastHalf > 0;
  return rounding === "half-up" || (rounding === "half-even" && whole % 2 === 1);
}
