import { expect } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { playScenario } from "../../src/checks/world/play-scenario.js";
import { scheduleAt } from "../../src/world/schedule.js";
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

/** Fails on the first broken property, and gives those that were tested. */
export async function heldOver(count, agent, options = {}, caseFeatures = defaultFeatures) {
  const held = new Set();
  for (let index = 0; index < count; index++) {
    const drawn = caseAt({ features: caseFeatures }, 5, index);
    const { faults } = scheduleAt(5, index, drawn);
    const result = await played(agent, faults, { case: drawn, ...options });
    expect(result.broken, [JSON.stringify(faults), ...(result.timeline ?? [])].join("\n")).toEqual({});
    for (const name of result.held) held.add(name);
  }
  return [...held].sort();
}
