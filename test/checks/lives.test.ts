import { expect, test } from "vitest";
import { formatInstant } from "../../src/billing/instant.js";
import { expectationsOf } from "../../src/checks/expectations.js";
import { Judge } from "../../src/checks/judge.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { noFit } from "../../src/policy/fit.js";
import { causeText, comparisonOf } from "../support/diagnosis.js";
import { aLife, itsInvoices } from "../support/lives.js";

const [CHANGE, FEBRUARY] = [itsInvoices[1].at, itsInvoices[2].at];
const bySecond = { timeUnit: "second" };

const billing =
  (invoices, form = ({ credit, charge }) => ({ credit, charge })) =>
  () => ({
    outcome: "answered",
    entries: [],
    invoices: invoices.map((one) => ({ at: one.at, entries: [], amounts: form(one) })),
  });
const altered = (changes) => itsInvoices.map((one) => ({ ...one, ...changes[one.at] }));

/** Each cause in the worked life, with its instant and its worth. */
function judged(functions, policies = [bySecond, bySecond], ruled = {}) {
  const { criteria, record } = comparisonOf(functions, { roles: ["subscription", "subscription"], lives: true, ruled });
  const agents = policies.map((changes) => ({
    fit: { ...noFit, shows: "lines", policies: [{ ...defaultPolicy, ...changes }] },
  }));
  const { mismatches } = new Judge(expectationsOf({ agents, triggers: [] }, criteria)).judge(record(aLife()));
  return Object.fromEntries(mismatches.map(({ cause, at, gap }) => [causeText(cause), [formatInstant(at), gap]]));
}

const sound = billing(itsInvoices);
const byDay = billing(altered({ [CHANGE]: { credit: 4179, charge: 6964 } }));
const LATE = "2026-04-30T00:00:00Z";
const billsLate = billing([...itsInvoices, { at: LATE, credit: 0, charge: 15000 }]);

// biome-ignore format: a table, one row a line
test.each([
  ["equal invoices have no cause", [sound, sound], undefined, {}, {}],
  ["a net is as good as its two lines", [sound, billing(itsInvoices, ({ credit, charge }) => ({ net: charge - credit }))], undefined, {}, {}],
  ["policies that differ raise their question where they part", [sound, byDay], [bySecond, {}], {}, { "question timeUnit": [CHANGE, expect.any(Number)] }],
  ["a ruling blames the agent that breaks it", [sound, byDay], [bySecond, {}], bySecond, { "ruling 1 timeUnit": [CHANGE, expect.any(Number)] }],
  ["an agent's first departure is its one cause", [sound, billing(altered({ [CHANGE]: { credit: 4540 }, [FEBRUARY]: { charge: 14000 } }))], undefined, {}, { "unexplained 1 amounts": [CHANGE, 40] }],
  ["a law blames only the agent that breaks it", [billsLate, sound], undefined, {}, { "violation 0 billed-in-time": [LATE, -15000] }],
  ["and each of two that bill the very same", [billsLate, billsLate], undefined, {}, { "violation 0 billed-in-time": [LATE, -15000], "violation 1 billed-in-time": [LATE, -15000] }],
])("%s", (_, functions, policies, ruled, causes) => {
  expect(judged(functions, policies, ruled)).toEqual(causes);
});
