import { describe, expect, test } from "vitest";
import { presetNames } from "../../src/policy/presets.js";
import { anIncident, aTeam, billing, creditOf, everythingRuled, pair, UNSUPPORTED } from "./team.js";

const noYen = billing("if (yen) credit = 0");
const both = (source, settings = {}) => aTeam({ cancel: source, change: source, ...settings });

describe("what two agents agree on", () => {
  test.each([
    ["halve the credit after an earlier change", "if (r.history.length > 0) credit = Math.floor(credit / 2)"],
    ["are one unit under", "if (credit > 0) credit -= 1"],
  ])("fails under the rulings when they both %s", async (_, bug) => {
    const run = await both(billing(bug), { policy: everythingRuled }).run();
    expect([run.code, ...run.lines]).toEqual([1, "shared open"]);
    for (const { conformance } of run.agents) expect(conformance.rounding).toBe("departs");
  });

  test("doesn't fix a bug that is copied from one into the other", async () => {
    const team = aTeam({ cancel: noYen, policy: everythingRuled });
    const [{ id }] = (await team.run()).findings;
    team.write("switch.mjs", noYen);
    const run = await team.run();
    expect([run.code, ...run.lines]).toEqual([1, "shared open", "unexplained cancel open"]);
    expect((await team.json("findings", id)).json.status).toBe("open");
  });

  test("is noted until it is ruled wrong, and then fails until it is mended", async () => {
    const team = both(
      billing("if (r.currencyDecimals === 3) [credit, charge] = [credit - (credit % 10), charge - (charge % 10)]"),
    );
    const { code, findings } = await team.run();
    expect([code, findings]).toMatchObject([
      0,
      [{ kind: "shared", status: "noted", example: { case: { currencyDecimals: 3 } } }],
    ]);
    await team.rule("rule", findings[0].id, "--value", "wrong");
    expect(await team.inbox()).toEqual(["shared open"]);
    expect((await team.run()).code).toBe(1);
    for (const name of ["cancel.mjs", "switch.mjs"]) team.write(name, billing());
    expect(await team.run()).toMatchObject({ code: 0, lines: ["shared fixed"] });
  });

  test("is one house rule even where the rulings set the roles apart, and they are then held to it", async () => {
    const waiving = (below, day) => billing(`if (credit < ${below}) credit = 0`, { day });
    const policy = { effectiveDay: { cancellation: "unused", proration: "used" } };
    const team = aTeam({ cancel: waiving(100, "unused"), change: waiving(100, "used"), policy, cases: 1000 });
    const { lines, findings } = await team.run();
    expect(lines).toEqual(["shared open"]);
    await team.rule("rule", findings[0].id, "--value", "intended");
    for (const seed of [2, 3])
      expect(await team.run("--seed", seed)).toMatchObject({ code: 0, lines: ["shared ruled"] });

    for (const below of [0, 1000]) {
      team.write("cancel.mjs", waiving(below, "unused"));
      team.write("switch.mjs", waiving(below, "used"));
      expect((await team.run("--pull-request", below + 1)).code).toBe(1);
    }
  });

  test("doesn't hide a wrong charge", async () => {
    const fee = "credit = Math.max(0, credit - 100)";
    const run = await aTeam({ cancel: billing(fee), change: billing(`${fee}; charge *= 10`) }).run();
    expect([run.code, ...run.lines]).toEqual([1, "shared noted", "unexplained switch open"]);
  });
});

test.each(presetNames)("the %s preset in both roles passes under its own policy", async (preset) => {
  const agents = { cancel: { role: "cancellation", preset }, switch: { role: "proration", preset } };
  expect(await aTeam({ agents, policy: preset }).run()).toMatchObject({ code: 0, findings: [] });
});

test("a provider's score is the share of cases that it gets right, whatever its other agent does", async () => {
  const bugs = { right: "", some: "if (r.day % 4 === 0) credit += 70", most: "if (r.day % 4 > 0) credit += 70" };
  const agents = Object.keys(bugs).flatMap((provider) =>
    ["cancellation", "proration"].map((role) => [
      `${provider}-${role}`,
      { role, provider, module: `./${provider}.mjs` },
    ]),
  );
  const team = aTeam({
    files: Object.fromEntries(Object.entries(bugs).map(([name, bug]) => [`${name}.mjs`, billing(bug)])),
    agents: Object.fromEntries(agents),
    comparisons: { default: { agents: agents.map(([name]) => name) } },
    cases: { count: 60, features: ["seats"], prices: [900, 2900] },
    policy: { effectiveDay: "used", rounding: "half-up" },
  });
  const { providers, findings } = await team.run();
  const wrong = findings.filter(({ agent, kind }) => agent === "some-cancellation" && kind === "unexplained");
  const share = wrong.reduce((sum, { cases }) => sum + cases, 0) / 60;
  expect(share).toBeGreaterThan(0.1);
  const scores = Object.fromEntries(providers.rows.map((row) => [row.provider, row.share]));
  expect(scores).toEqual({ right: 1, some: expect.closeTo(1 - share), most: expect.closeTo(share) });
});

describe("a comparison of one agent", () => {
  const alone = (source, settings = {}) => aTeam({ change: source, agents: { switch: pair.switch }, ...settings });

  test.each([
    ["passes a sound one", billing(), {}, []],
    ["holds it to the rulings", billing(), { rounding: "down" }, ["violation rounding switch open"]],
    ["holds it to one policy", noYen, {}, ["unexplained switch open"]],
    ["checks its charge", billing("if (yen) charge *= 2"), {}, ["unexplained switch open"]],
    [
      "checks its accounts",
      billing("", { posting: 'if (yen) entries[3].account = "cash"' }),
      {},
      ["unexplained switch open"],
    ],
    [
      "holds it to the properties",
      billing("", { posting: "entries[2].debit += 50" }),
      {},
      ["violation balance switch open"],
    ],
  ])("%s", async (_, source, policy, lines) => {
    expect(await alone(source, { policy }).run()).toMatchObject({ code: lines.length, lines, totals: { skipped: 0 } });
  });
});

describe("what an agent skips", () => {
  test("can't be a pinned case", async () => {
    const incident = {
      case: anIncident({ plan: { id: "partner", unitAmount: 9000 } }),
      expected: { cancellation: creditOf(3000) },
    };
    const team = aTeam({
      cancel: billing(`if (r.plan.id === "partner") ${UNSUPPORTED}`),
      files: { "incident.json": incident },
    });
    await team.rule("pin", "--file", "incident.json");
    expect(await team.run()).toMatchObject({ code: 3, reasons: [expect.stringContaining('"cancel" gave no answer')] });
  });

  test("can't be the cases of an open finding, until that is accepted", async () => {
    const team = aTeam({ cancel: noYen });
    const [{ id }] = (await team.run()).findings;
    team.write("cancel.mjs", billing(`if (yen) ${UNSUPPORTED}`));
    expect(await team.run()).toMatchObject({ code: 3, reasons: [expect.stringContaining(id)] });
    await team.rule("accept", id, "--until", "30d");
    expect((await team.run()).code).toBe(0);
  });

  test("can't be every paid plan", async () => {
    const run = await aTeam({ change: billing(`if (charge > 0) ${UNSUPPORTED}`) }).run();
    expect(run.totals.skipped).toBeLessThan(200);
    expect(run).toMatchObject({ code: 3, reasons: [expect.stringContaining("paid plan")] });
  });
});

test("a field whose name is made from the case is one finding", async () => {
  const team = aTeam({ cancel: billing("", { posting: 'entries[0]["key_" + r.id] = 1' }) });
  const { findings, extraCalls } = await team.run();
  expect(findings).toMatchObject([{ subject: "field:*" }]);
  expect(extraCalls.probes).toBeLessThan(1000);
});

test("a broken ledger doesn't hide wrong amounts on the same case", async () => {
  const posting =
    'if (yen) entries.push({ account: "memo", debit: 1, credit: 0 }, { account: "memo", debit: 0, credit: 1 })';
  const run = await aTeam({ change: billing("if (yen) credit = 0", { posting }) }).run();
  expect(run.lines).toEqual(["unexplained switch open", "violation known-accounts switch open"]);
});
