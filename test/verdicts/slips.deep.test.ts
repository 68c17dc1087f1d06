import { describe, expect, test } from "vitest";
import { floatOrders, rounder } from "./slipping.mjs";
import { aTeam, billing, pair } from "./team.js";

const SLIP = "violation floating-point switch";
const BREAK = "violation rounding switch open";
const orders = Object.keys(floatOrders);

const alone = (source, policy, settings = {}) =>
  aTeam({ change: source, agents: { switch: pair.switch }, policy, cases: 1000, ...settings });
const butSlips = ({ lines }) => lines.filter((line) => !line.startsWith(SLIP));

const agents = [
  ["half-up", "half-even"],
  ["half-even", "half-up"],
  ["half-down", "half-up"],
  ["down", "half-down"],
].flatMap(([way, other], place) => [
  { way, other, order: "exact", unit: place % 2 ? "day" : "second" },
  { way, other, order: orders[place], unit: "day" },
  { way, other, order: orders[3 - place], unit: "second" },
]);

describe.each(agents)("an agent that rounds $way, $order, by the $unit", ({ way, other, order, unit }) => {
  const source = rounder(way, order, { unit });
  const found = (run) => (order === "exact" ? run.lines : butSlips(run));

  test("keeps a ruling for that way, on later seeds too", async () => {
    const team = alone(source, { rounding: way });
    for (const seed of [1, 2]) expect(found(await team.run("--seed", seed))).toEqual([]);
  });

  test(`breaks a ruling for ${other}`, async () => {
    const run = await alone(source, { rounding: other }).run("--seed", 3);
    expect([run.code, ...found(run)]).toEqual([1, BREAK]);
    expect(run.agents[0].policy.rounding).toBe(way);
  });

  test("raises no question with a peer that rounds so", async () => {
    const team = aTeam({ change: source, cancel: rounder(way, "exact", { unit }), cases: 1000 });
    expect(found(await team.run("--seed", 4))).toEqual([]);
  });
});

test("accepted slips neither turn half-even into half-up nor excuse a switch to it", async () => {
  const code = (way) => rounder(way, "in dollars", { unit: "second", discounts: "half-up" });
  const team = alone(code("half-even"), { rounding: "half-even", discountRounding: "discount" });
  const first = await team.run();
  expect(first.lines).toEqual([`${SLIP} open`]);
  await team.rule("accept", first.findings[0].id, "--until", "30d");
  for (const seed of [2, 3, 4, 1]) {
    const run = await team.run("--seed", seed);
    expect([run.code, ...butSlips(run)]).toEqual([0]);
    expect(run.notes.join()).not.toContain("A ruling on rounding");
  }
  team.write("switch.mjs", code("half-up"));
  const run = await team.run("--pull-request", 1);
  expect([run.code, ...butSlips(run)]).toEqual([1, BREAK]);
});

test.each([
  ["waive small credits", "if (credit < 100) credit = 0"],
  ["cut them to a token unit", "if (credit < 100) credit = Math.min(credit, 1)"],
])("slips that two agents share fail nothing when both %s as intended", async (_, change) => {
  const source = rounder("half-up", "share first", { change });
  const team = aTeam({ cancel: source, change: source, policy: { effectiveDay: "used" }, cases: 1000 });
  const { lines, findings } = await team.run();
  expect(lines).toEqual(["shared open"]);
  await team.rule("rule", findings[0].id, "--value", "intended");
  for (const seed of [2, 3, 4, 5])
    expect(await team.run("--seed", seed, "--pull-request", seed)).toMatchObject({ code: 0, lines: ["shared ruled"] });
});

test.each([
  ["half-even", []],
  ["half-up", [BREAK]],
])("a paid agent that rounds %s and slips is judged rightly under a half-even ruling", async (way, lines) => {
  const agents = { switch: { ...pair.switch, paid: true } };
  const team = alone(rounder(way, "in dollars"), { rounding: "half-even" }, { agents, cases: 60 });
  for (const seed of [1, 2]) expect(butSlips(await team.run("--seed", seed))).toEqual(lines);
});

test("exact code that rounds the price without its tax is not said to use floating point", async () => {
  const untaxed = `const gross = credit;
    if (r.tax?.inclusive) credit = Number((200n * BigInt(gross) / BigInt(100 + r.tax.percent) + 1n) / 2n);
    const tax = r.tax?.inclusive ? gross - credit : Number((BigInt(credit * (r.tax?.percent ?? 0)) + 50n) / 100n)`;
  const posting = 'entries.push({ account: "tax_payable", debit: tax }); entries[3].credit += tax';
  const team = aTeam({
    cancel: billing(untaxed, { posting }),
    agents: { cancel: pair.cancel },
    policy: { rounding: "half-up" },
    cases: { count: 1000, features: ["tax"] },
  });
  expect((await team.run()).findings).toMatchObject([{ title: expect.stringContaining("the price includes tax") }]);
});
