import { describe, expect, test } from "vitest";
import { defaultFeatures, features } from "../../../src/cases/features/index.js";
import { caseAt } from "../../../src/cases/generate.js";
import { playScenario } from "../../../src/checks/world/play-scenario.js";
import { worldProperties } from "../../../src/checks/world/properties.js";
import { needsVendor } from "../../../src/checks/world/vendor.js";
import { scheduleAt, simplerSchedules } from "../../../src/world/schedule.js";
import { aCase } from "../../support/cases.js";
import { balanceOf, heldOver, played } from "../../support/world.js";
import { hunter, pairWith, settings } from "./hunt.js";
import { otherDesigns } from "./other-designs.js";
import { planted } from "./planted.js";
import { refusesAnotherInterval } from "./several-faults.js";

const { scenarioAt, play, find, shrink } = hunter({
  caseAt,
  defaultFeatures,
  playScenario,
  scheduleAt,
  simplerSchedules,
});
// A vendor's books are judged in that vendor's own tests.
const properties = worldProperties
  .map(({ name }) => name)
  .filter((name) => name !== "agrees-with-vendor" && !needsVendor(name));

test("the bundled agents break nothing in 2,000 schedules, which test every property of their role", async () => {
  const ofOtherRole = { cancellation: "concurrent-changes", proration: "old-subscription" };
  for (const role of ["cancellation", "proration"]) {
    const held = new Set();
    for (let index = 0; index < 2000; index++) {
      const result = await play(pairWith(), role, scenarioAt(1, index));
      expect(result.broken, `${role}, schedule ${index}`).toEqual({});
      for (const name of result.held) held.add(name);
    }
    expect(held).toEqual(new Set(properties.filter((name) => name !== ofOtherRole[role])));
  }
});

test.each(Object.entries(otherDesigns))("a correct agent that %s breaks nothing", async (_, agent) => {
  for (const role of ["cancellation", "proration"]) {
    expect(await heldOver(400, { ...agent, restarted: agent }, { role }, features)).toContain("new-operation");
  }
});

test.each(Object.entries(planted))("an agent that %s is caught, and shrunk to the fewest faults", async (_, plant) => {
  const pair = pairWith(plant.parts);
  const failure = await find(pair, plant.property, 1, 300);
  expect(failure?.property).toBe(plant.property);
  expect((await shrink(pair, failure)).faults).toHaveLength(plant.faults);
});

test("every property has a planted fault that trips it", () => {
  expect(new Set(Object.values(planted).map(({ property }) => property))).toEqual(new Set(properties));
});

test("an agent that refuses the same plan at another interval is caught with intervalChanges", async () => {
  const { proration } = pairWith(refusesAnotherInterval.parts);
  for (let seed = 1; seed <= 20; seed++) {
    const cases = Array.from({ length: 300 }, (_, index) => caseAt({ features: ["intervalChanges"] }, seed, index));
    const moved = cases.find(({ plan, newPlan }) => newPlan.interval && newPlan.id === plan.id);
    const playOf = (agent) => playScenario(agent, { role: "proration", case: moved, settings });
    expect((await playOf(proration)).broken).toEqual({ crash: "It is already on that plan." });
    expect((await playOf(pairWith().proration)).broken).toEqual({});
  }
});

/** A change with half of the period left. */
const change = (from, to) => ({
  role: "proration",
  case: aCase({
    effectiveAt: "2026-04-15T00:00:00Z",
    plan: { id: "old", unitAmount: 2 * from, seats: 1 },
    newPlan: { id: "new", unitAmount: 2 * to, seats: 1 },
  }),
});
const processor = (mode, at = 1) => ({ kind: "processor", mode, at });

describe("an invoice of 200.00 that commits and then times out", () => {
  test("is charged once", async () => {
    const { state, held } = await played(pairWith().proration, [processor("timeout")], change(0, 20000));
    expect(state.movements).toEqual([{ kind: "charge", amount: 20000 }]);
    expect(balanceOf(state.entries, "cash")).toBe(20000);
    expect(held).toContain("charge-once");
  });

  test("is charged twice, for 400.00, when the retry has a fresh key", async () => {
    const agent = pairWith(planted["retries a payment with a fresh key"].parts).proration;
    const { broken, timeline } = await played(agent, [processor("timeout")], change(0, 20000));
    expect(broken).toEqual({
      "charge-once": "The processor holds 2 charges, $400.00 in all, for an operation of $200.00.",
    });
    expect(timeline.filter((text) => text.startsWith("create_charge"))).toEqual([
      "create_charge $200.00 (key 3)",
      "create_charge commits, then times out",
      "create_charge $200.00 (key 4)",
    ]);
  });
});

describe("a failed change from 200.00 to 260.00", () => {
  const givenBack = [
    { kind: "charge", amount: 6000 },
    { kind: "reversal", amount: 6000 },
  ];
  const processors = [
    ["never commits", [processor("down")], [], "credits a charge that was never made"],
    ["always commits", [processor("invalid", 2)], givenBack, "keeps the charge for a failed change"],
    [
      "commits and times out",
      [processor("timeout"), processor("invalid", 2)],
      givenBack,
      "assumes that a charge which timed out was not made",
    ],
  ];

  test.each(processors)("is undone by new entries when the processor %s", async (_, faults, movements) => {
    const { state, trace, held } = await played(pairWith().proration, faults, change(20000, 26000));
    expect(state.movements).toEqual(movements);
    expect(state.entries.map(({ account }) => balanceOf(state.entries, account))).toEqual([0, 0, 0, 0, 0, 0]);
    expect([state.subscription, state.access]).toEqual([trace.before.subscription, "old"]);
    expect(state.notifications.map(({ kind }) => kind)).not.toContain("plan_changed");
    expect(held).toContain("rollback");
  });

  test.each(processors)("shows a faulty inverse when the processor %s", async (_, faults, _movements, fault) => {
    const agent = pairWith(planted[fault].parts).proration;
    const { broken } = await played(agent, faults, change(20000, 26000));
    expect(Object.values(broken)).toEqual([expect.stringContaining("$60.00")]);
  });
});
