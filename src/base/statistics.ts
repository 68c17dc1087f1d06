/** A difference is called real, and a bound is stated, at this chance of being wrong. */
export const ALPHA = 0.05;
const Z_95 = 1.959963984540054;

/** The Wilson interval, at 95% unless `z` is given. `successes` may be a sum of per-case means, which errs on the wide side. */
export function wilson(successes: number, n: number, z = Z_95): [low: number, high: number] {
  if (n === 0) return [0, 1];
  const squared = z ** 2;
  const centre = (successes + squared / 2) / (n + squared);
  const half = (z * Math.sqrt((successes * (n - successes)) / n + squared / 4)) / (n + squared);
  return [successes === 0 ? 0 : centre - half, successes === n ? 1 : centre + half];
}

/** The chance of at least this many successes in n tries, taken as 1 where they are no more than expected. */
export function binomialTail(successes: number, n: number, rate: number): number {
  if (successes <= n * rate) return 1;
  if (rate <= 0) return 0;
  let logTerm = successes * Math.log(rate) + (n - successes) * Math.log1p(-rate);
  for (let drawn = 0; drawn < successes; drawn++) logTerm += Math.log((n - drawn) / (successes - drawn));
  let tail = 0;
  for (let k = successes, term = Math.exp(logTerm); k <= n && term > tail * 1e-9; k++) {
    tail += term;
    term *= ((n - k) / (k + 1)) * (rate / (1 - rate));
  }
  return tail;
}

/** The chance that k of a case's n trials, drawn without replacement, are all among its successes. */
export function passK(successes: number, n: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, successes - drawn) / (n - drawn);
  return chance;
}

/** The highest failure rate that n clean cases leave believable. */
export function failureRateMax(n: number): number {
  return 1 - ALPHA ** (1 / n);
}

/** How many clean reruns it takes to believe that something which failed at this rate is fixed. */
export function cleanRerunsNeeded(rate: number): number {
  return rate <= 0 ? Number.POSITIVE_INFINITY : Math.max(1, Math.ceil(Math.log(ALPHA) / Math.log(1 - rate)));
}

/** Exact and two-sided, from the cases on which only the first, or only the second, held. */
export function mcnemar(onlyFirst: number, onlySecond: number): number {
  const n = onlyFirst + onlySecond;
  const logChoose = logChooseUpTo(n);
  let tail = 0;
  for (let k = 0; k <= Math.min(onlyFirst, onlySecond); k++) tail += Math.exp(logChoose(n, k) - n * Math.LN2);
  return Math.min(1, 2 * tail);
}

/** Fisher's exact test, two-sided, for two samples of different cases. */
export function fisher(successesA: number, nA: number, successesB: number, nB: number): number {
  const successes = successesA + successesB;
  const logChoose = logChooseUpTo(nA + nB);
  const chance = (k: number) =>
    Math.exp(logChoose(nA, k) + logChoose(nB, successes - k) - logChoose(nA + nB, successes));
  // The margin keeps tables that are exactly as likely from being lost to rounding.
  const observed = chance(successesA) * (1 + 1e-7);
  let p = 0;
  for (let k = Math.max(0, successes - nB); k <= Math.min(nA, successes); k++) {
    if (chance(k) <= observed) p += chance(k);
  }
  return Math.min(1, p);
}

/** Holm's correction for making several tests at once. The values come back in the order given. */
export function holm(values: number[]): number[] {
  const adjusted = [...values];
  let highest = 0;
  for (const [rank, [index, p]] of [...values.entries()].sort((a, b) => a[1] - b[1]).entries()) {
    highest = Math.max(highest, Math.min(1, p * (values.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}

/** In logarithms, since the counts overflow a double at about a thousand cases. */
function logChooseUpTo(nMax: number): (n: number, k: number) => number {
  const logFactorials = new Float64Array(nMax + 1);
  const at = (n: number) => logFactorials[n] ?? 0;
  for (let n = 2; n <= nMax; n++) logFactorials[n] = at(n - 1) + Math.log(n);
  return (n, k) => at(n) - at(k) - at(n - k);
}
