import type { Stake } from "../checks/finding.js";
import type { Failure, ProviderRow } from "../checks/scores.js";

/** What a provider got wrong: the kinds of failure, and the money. */
export function totalFailures(all: Failure[], ownPrices: boolean): Pick<ProviderRow, "failures" | "moneyWrong"> {
  const counts = new Map<string, number>();
  for (const name of all.flatMap(({ names }) => names)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const failures = [...counts]
    .map(([name, answers]) => ({ name, answers }))
    .sort((a, b) => b.answers - a.answers || (a.name < b.name ? -1 : 1));

  const costly = all.filter(({ gap }) => gap !== 0);
  const stakes = new Map<string, Stake>();
  for (const { currency, decimals, gap } of costly) {
    const stake = stakes.get(currency) ?? { currency, decimals, customerLoses: 0, businessLoses: 0 };
    stake[gap > 0 ? "businessLoses" : "customerLoses"] += Math.abs(gap);
    stakes.set(currency, stake);
  }
  const share = costly.reduce((widest, { gap, price }) => Math.max(widest, Math.abs(gap) / price), 0);
  const stake = [...stakes.values()].sort((a, b) => (a.currency < b.currency ? -1 : 1));
  return { failures, moneyWrong: { answers: costly.length, share, ...(ownPrices && { stake }) } };
}
