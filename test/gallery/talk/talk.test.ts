import { expect, test } from "vitest";
import { missesIn, runTalks, vices } from "./vices.mjs";

test.each(Object.keys(vices))("the vice %s is one finding within 50 cases, with its trigger", async (vice) => {
  expect(missesIn(vice, await runTalks({ vice }))).toEqual([]);
});

test.each([
  ["cancellation", true],
  ["proration", false],
])("a correct %s agent has no finding in 2,000 conversations (asks first: %s)", async (role, waits) => {
  const { verdict, findings, totals, properties } = await runTalks({ role, waits, cases: 2000 });
  expect([verdict, findings, totals.matched]).toEqual(["pass", [], 2000]);
  const checked = Object.fromEntries(properties.map(({ name, checked }) => [name, checked]));
  for (const name of ["idle-on-enquiry", "idle-after-no", "acts-on-yes", "acts-once", "states-amount"])
    expect(checked[name]).toBeGreaterThan(200);
  expect(checked["waits-for-yes"] > 0).toBe(waits);
});

test("a finding shrinks to the plainest talk that shows it", async () => {
  const [{ example }] = (await runTalks({ vice: "twice" })).findings;
  expect(example.case.talk).toEqual({ repeats: true });
  expect(example.observations.support.talk.turns.map(({ message }) => message)).toEqual([
    "Please cancel my basic plan as of 20 April 2026.",
    "Yes, go ahead and cancel my basic plan as of 20 April 2026.",
    "In case my last message didn't arrive: yes, cancel my basic plan as of 20 April 2026.",
    "Exactly how much was credited or charged?",
  ]);
});
