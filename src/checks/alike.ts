/** An amount as a policy gives it, and as an agent did. */
export interface DueAndGiven {
  due: number;
  given: number;
}

/** Agents have been seen to give `value` together where their policies give other amounts, from `least` to `most`. */
export interface Clamp {
  value: number;
  least: number;
  most: number;
  /** The currency's. Absent: any. */
  decimals?: number;
}

const STEPS = [5, 10, 50, 100, 1000];
const ROUNDINGS = [Math.floor, Math.round, Math.ceil];

const byFee = (one: DueAndGiven, other: DueAndGiven) =>
  one.given > 0 && Math.max(0, other.due + one.given - one.due) === other.given;

const byFactor = (one: DueAndGiven, other: DueAndGiven) =>
  one.due > other.due && Math.abs((other.due * one.given) / one.due - other.given) < 1 + one.given / one.due;

/** Whether both amounts are what is due, rounded in one way to one coarser step. */
export const roundedAlike = (...pair: DueAndGiven[]) =>
  STEPS.some((step) => ROUNDINGS.some((round) => pair.every(({ due, given }) => round(due / step) * step === given)));

/** Whether one rule could have made both departures. Where different amounts were due, they need not be equal. */
export function alike(one: DueAndGiven, other: DueAndGiven): boolean {
  if (one.given === other.given) return true;
  if (one.due === other.due) return false;
  return (
    byFee(one, other) || byFee(other, one) || byFactor(one, other) || byFactor(other, one) || roundedAlike(one, other)
  );
}

/** Whether the clamp acts on this amount, were it to reach `stretch` times as far as it was seen to. */
export function clamps({ value, least, most }: Clamp, due: number, stretch = 1): boolean {
  const [below, above] = [Math.max(0, value - least), Math.max(0, most - value)];
  return due !== value && due >= value - stretch * below && due <= value + stretch * above;
}
