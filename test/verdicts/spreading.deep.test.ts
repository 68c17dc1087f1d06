import { describe, expect, test } from "vitest";
import { aTeam, billing, everythingRuled, pair } from "./team.js";

const inYen = (account) => ({ posting: `if (yen) entries[3].account = "${account}"` });

describe("a known finding is news", () => {
  test.each([
    ["when it reaches the charge", billing("if (yen) credit = 0"), billing("if (yen) credit = charge = 0"), "charge"],
    [
      "when the credit and the charge no longer cancel out",
      billing("const both = Math.min(credit, charge); if (r.plan.seats > 2) { credit -= both; charge -= both; }"),
      billing(
        "const both = Math.min(credit, charge); if (r.plan.seats > 2) { credit -= both; charge -= both; if (both > 20) credit += 10; }",
      ),
      "net amount",
    ],
    ["when it uses another account", billing("", inYen("accounts_receivable")), billing("", inYen("cash")), "cash"],
    [
      "when it moves to other cases",
      billing('if (yen) throw new Error("No rate")'),
      billing('if (r.customer.currency === "EUR") throw new Error("No rate")'),
      "to happen only when the currency is JPY, and now",
    ],
    [
      "when a few other cases join its many",
      billing("", { posting: "if (r.plan.seats > 1) entries[3].credit += 5" }),
      billing("", { posting: 'if (r.plan.seats > 1 || r.period.interval === "week") entries[3].credit += 5' }),
      "are others",
    ],
  ])("%s", async (_, known, worse, said) => {
    const team = aTeam({ change: known, cases: 1000 });
    const { findings } = await team.run("--report", "baseline.json");
    const baseline = () => team.run("--seed", 2, "--baseline", "baseline.json", "--db", ":memory:");
    for (const { id } of findings) await team.rule("accept", id, "--until", "30d");
    expect([(await baseline()).code, (await team.run("--seed", 3)).code]).toEqual([0, 0]);

    team.write("switch.mjs", worse);
    for (const run of [await baseline(), await team.run("--seed", 3)]) {
      expect(run.code).toBe(1);
      expect(run.findings.map(({ lapsed }) => lapsed).join()).toContain(said);
    }
  });

  test("when a house rule on credits reaches the charge", async () => {
    const lastDays = (change) => billing(`if (r.cycleDays - r.day <= 3) ${change}`);
    const team = aTeam({ cancel: lastDays("credit = 0"), change: lastDays("credit = 0"), policy: everythingRuled });
    await team.rule("rule", (await team.run()).findings[0].id, "--value", "intended");
    expect((await team.run("--seed", 4, "--cases", 15_000)).lines).toEqual(["shared ruled"]);
    team.write("switch.mjs", lastDays("credit = charge = 0"));
    expect((await team.run()).code).toBe(1);
  });
});

describe("an acceptance that has lapsed", () => {
  async function lapsed(known, worse, ...args) {
    const team = aTeam({ cancel: billing(known) });
    await team.rule("accept", (await team.run()).findings[0].id, "--until", "30d");
    team.write("cancel.mjs", billing(worse));
    expect((await team.run(...args)).code).toBe(1);
    return team;
  }

  test("by one wide gap stays so on seeds that don't draw it, until it is mended", async () => {
    const fee = "if (r.plan.seats > 5 && credit > 1000) credit -= 10";
    const rare = `${fee}; if (r.plan.seats > 5 && r.day === 17 && r.cycleDays === 31 && credit > 1000) credit -= 900`;
    const team = await lapsed(fee, rare, "--cases", 10_000);
    for (const seed of [2, 3, 4]) expect((await team.run("--seed", seed, "--cases", 150)).code).toBe(1);
    team.write("cancel.mjs", billing(fee));
    expect((await team.run()).code).toBe(0);
  });

  test("by its rate stays so in a run too small to tell, until it is mended", async () => {
    const crash = (seats) => `if (r.plan.seats > ${seats}) throw new Error("Too many")`;
    const team = await lapsed(crash(20), crash(1));
    expect((await team.run("--cases", 5)).code).toBe(1);
    expect(await team.inbox()).toEqual(["violation crash cancel open"]);
    team.write("cancel.mjs", billing(crash(20)));
    expect((await team.run()).code).toBe(0);
  });
});

describe("several rules that one seed couldn't tell apart", () => {
  const rules = "if (yen) credit -= credit % 10; if (credit < 100) credit = 0; credit = Math.min(credit, 1e6)";

  test("stay excused on the seeds that can", async () => {
    const team = aTeam({ cancel: billing(rules), cases: 1000 });
    await team.run("--report", "baseline.json");
    for (const seed of [2, 3, 4])
      expect((await team.run("--seed", seed, "--baseline", "baseline.json", "--db", ":memory:")).code).toBe(0);
  });

  test("don't excuse a new fault beside them", async () => {
    const team = aTeam({ cancel: billing(rules), cases: 1000 });
    await team.run("--report", "baseline.json");
    team.write("cancel.mjs", billing(`${rules}; if (r.plan.seats > 2 && credit > 5) credit -= 5`));
    expect((await team.run("--baseline", "baseline.json", "--db", ":memory:")).code).toBe(1);
  });
});

describe("money that the customer doesn't get", () => {
  test("is a charge, even with no plan to pay for", async () => {
    const team = aTeam({
      cancel: billing("if (yen) charge = Math.floor(credit * 0.9)"),
      agents: { cancel: pair.cancel },
    });
    const { code, findings } = await team.run();
    expect([code, findings[0].trigger]).toEqual([1, "only when the currency is JPY"]);
    expect(findings[0].detail).toContain("There is no new plan to pay for");
  });

  test("is one shared finding if both agents keep it", async () => {
    const keeps = billing("if (!r.newPlan?.unitAmount) charge = Math.floor(credit / 2)");
    expect((await aTeam({ cancel: keeps, change: keeps, policy: everythingRuled }).run()).lines).toEqual([
      "shared open",
    ]);
  });
});

test("a peer with no charge doesn't hide how a charge is collected, which can be ruled intended", async () => {
  const team = aTeam({ change: billing("", { posting: 'if (yen) entries[2].account = "accounts_receivable"' }) });
  const { findings, lines } = await team.run("--cases", 1000);
  expect([lines, findings[0].trigger]).toEqual([["unexplained switch open"], expect.stringContaining("JPY")]);
  await team.rule("rule", findings[0].id, "--value", "intended");
  expect((await team.run("--seed", 2)).code).toBe(0);
});

test.each([
  [undefined, 0, "shared noted"],
  [{ rounding: "half-up" }, 1, "shared open"],
])("accounts that both agents use on some cases only are shared, under the policy %j", async (policy, code, line) => {
  const refunds = billing("", inYen("cash"));
  const run = await aTeam({ cancel: refunds, change: refunds, policy, cases: 1000 }).run();
  expect(run).toMatchObject({ code, lines: [line], findings: [{ title: expect.stringMatching(/accounts.*JPY/) }] });
});

test.each([
  ["a fee on cancelling", "if (!r.newPlan?.unitAmount) credit = Math.max(0, credit - 500)", {}],
  [
    "rounding to 100",
    "[credit, charge] = [credit, charge].map((amount) => Math.round(amount / 100) * 100)",
    { roundTo: "major" },
  ],
])("%s, ruled intended, stays so in runs of a few cases", async (_, rule, more) => {
  const team = aTeam({ cancel: billing(rule), change: billing(rule), policy: { rounding: "half-up", ...more } });
  for (const { id, witnesses } of (await team.run()).findings)
    if (witnesses) await team.rule("rule", id, "--value", "intended");
  for (const seed of [2, 5]) expect((await team.run("--seed", seed, "--cases", 20)).code).toBe(0);
});
