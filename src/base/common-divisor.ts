const divisorOf = (one: number, other: number): number => (other === 0 ? Math.abs(one) : divisorOf(other, one % other));

/** The greatest number that divides them all. */
export const commonDivisor = (numbers: number[]) => numbers.reduce(divisorOf, 0);
