import { playScenario } from "../../src/checks/world/play-scenario.js";
import { aCase } from "./cases.js";

/** Plays a cancellation of `aCase()` under these faults. */
export async function played(handlers, faults, options = {}) {
  const result = await playScenario(handlers, {
    case: aCase(),
    role: "cancellation",
    schedule: { faults },
    ...options,
  });
  const { trace } = result.observation;
  return { ...result, trace, state: trace?.state, timeline: trace?.timeline.map(({ text }) => text) };
}

/** 30.00 of unused time, settled on this account. */
export const creditTo = (account) => [
  { account: "unused_time_credit", debit: 3000, credit: 0 },
  { account, debit: 0, credit: 3000 },
];

export const balanceOf = (entries, name) =>
  entries.reduce((sum, { account, debit, credit }) => sum + (account === name ? debit - credit : 0), 0);
