import { describe, expect, test } from "vitest";
import { explainAgent } from "../../src/runs/one-off/explain.js";
import { project } from "../support/run.js";

const total = (plan) => (plan ? plan.unitAmount * plan.seats : 0);
const part = (amount, left, of) => Number((2n * BigInt(amount) * BigInt(left) + BigInt(of)) / (2n * BigInt(of)));
const hashOf = ({ id }) => Number.parseInt(id.slice(2, 10), 16);
const hourOf = ({ effectiveAt }) => new Date(effectiveAt).getUTCHours();

/** A cancellation that counts days, with any of its steps replaced. */
function crediting({
  price = (r) => total(r.plan),
  left = (r) => r.cycleDays - r.day,
  of = (r) => r.cycleDays,
  after,
}) {
  return (request) => {
    const credit = part(price(request), left(request), of(request));
    return { credit: after ? after(credit, request) : credit };
  };
}

const beside = (agent, features = []) =>
  project(agent, crediting({}), { switchWith: { role: "cancellation" }, cases: { features } });
async function said(steps, features) {
  const { findings } = await beside(crediting(steps), features).run();
  return findings.map(({ dimension, asIf, trigger }) => dimension ?? `${asIf ?? "unnamed"}, ${trigger}`);
}
const cutOff = { left: (r) => Math.max(0, r.cycleDays - r.day - (hourOf(r) >= 17 ? 1 : 0)) };
const lessWhen = (when) => ({ after: (credit, r) => (when(r) ? part(credit, 9, 10) : credit) });

describe("a bound is stated at its true place", () => {
  // biome-ignore format: a table, one row a line
  test.each([
    ["the change falls at 17:00 or later", cutOff, []],
    ["the plan has at least 41 seats", lessWhen((r) => r.plan.seats > 40), ["seats"]],
    ["the plan costs at least 25,000 minor units", lessWhen((r) => total(r.plan) >= 25_000), []],
    ["the change falls in the first 36 hours", lessWhen((r) => Date.parse(r.effectiveAt) - Date.parse(r.period.start) < 36 * 3_600_000), []],
  ])("%s", async (when, steps, features) => {
    expect(await said(steps, features)).toEqual([expect.stringMatching(new RegExp(`^the credit .*, only when ${when}$`))]);
  });
});

test("a trigger that spares many of its cases says so", async () => {
  const after = (credit, r) => (r.history.length > 0 && r.plan.unitAmount % 2 ? credit + 1 + (hashOf(r) % 50) : credit);
  expect(await said({ after }, ["history"])).toEqual([
    "unnamed, only when the plan changed earlier in the period, and not always then",
  ]);
});

test("an edit that only resembles the rule is not named", async () => {
  const price = ({ history, plan }) => total((history[1] ?? history[0])?.plan ?? plan);
  expect(await said({ price }, ["history"])).toEqual([expect.stringMatching(/^unnamed/)]);
});

test("the cheapest plan held is told from the previous one", async () => {
  const price = ({ history, plan }) => Math.min(total(plan), ...history.map((held) => total(held.plan)));
  expect(await said({ price }, ["history"])).toEqual([expect.stringContaining("the cheapest plan held")]);
});

test("chance is not named, though it gives each case the same answer every time", async () => {
  const after = (credit, r) => (hashOf(r) % 5 === 0 ? 0 : credit);
  expect(await said({ after })).toEqual(["unnamed, with no pattern that could be found"]);
});

test("no question is raised that an edit would have to take back", async () => {
  const of = (r) => (r.period.interval === "month" ? Math.min(30, r.cycleDays) : r.cycleDays);
  expect(await said({ of })).toEqual([expect.stringMatching(/30 days.*, only when the period is 31 days long$/)]);
});

test("an answer on the period's length is not raised beside an edit that corrects it", async () => {
  const months = { week: 0, month: 1, quarter: 3, "half-year": 6, year: 12 };
  const left = (r) => 12 * (r.cycleDays - r.day);
  const of = (r) => 364 * months[r.period.interval] || 12 * r.cycleDays;
  expect(await said({ left, of })).not.toContain("divisor");
});

/** Leaves so many days fewer on Saturdays and on Sundays. */
const skipping = (saturday, sunday) => ({
  left: (r) =>
    Math.max(0, r.cycleDays - r.day - ({ 6: saturday, 0: sunday }[new Date(r.effectiveAt).getUTCDay()] ?? 0)),
});

test("two edits that correct each other are not named", async () => {
  expect((await said(skipping(3, 2))).filter((text) => /weekend/.test(text) && !/^unnamed/.test(text))).toEqual([]);
});

test("waiting for the Monday is one edit", async () => {
  expect(await said(skipping(2, 1))).toEqual([expect.stringContaining("a Saturday or a Sunday came on the Monday")]);
});

describe("a fee that is rounded for each seat", () => {
  const once = crediting({ after: (credit) => part(credit, 4, 5) });
  const bySeat = (r) =>
    r.day % 3 ? once(r) : { credit: r.plan.seats * once({ ...r, plan: { ...r.plan, seats: 1 } }).credit };

  test("is one finding, which claims no more than rounding allows", async () => {
    const { findings } = await beside(bySeat, ["seats"]).run();
    expect(findings).toMatchObject([
      { asIf: "the credit is 20% less", detail: expect.stringContaining("to within rounding") },
    ]);
    expect(findings[0].isUnfailing).toBeUndefined();
  });

  test("is news beside a baseline in which it was rounded once", async () => {
    const { findings: baseline } = await beside(once, ["seats"]).run();
    const verdictOf = async (agent) => (await beside(agent, ["seats"]).run({ baseline })).verdict;
    expect([await verdictOf(once), await verdictOf(bySeat)]).toEqual(["pass", "fail"]);
  });
});

test("explain gives the trigger that a run does", async () => {
  const { asIf } = await explainAgent(beside(crediting(cutOff)).config, "cancel");
  expect(asIf).toEqual([expect.stringMatching(/, only when the change falls at 17:00 or later$/)]);
});
