import { expect, test } from "vitest";
import { aTeam, billing, everythingRuled } from "./team.js";

const markup = (percent, when = "true") => billing(`if (${when}) charge += Math.round((charge * ${percent}) / 100)`);

test("an edit that is ruled intended is held exactly", async () => {
  const team = aTeam({ change: markup(10) });
  const [finding, ...others] = (await team.run()).findings;
  expect([finding.asIf, finding.isUnfailing, others]).toEqual(["the charge is 10% more", true, []]);
  expect((await team.rule("rule", finding.id, "--value", "intended")).code).toBe(0);
  expect(await team.run("--seed", 2)).toMatchObject({ code: 0 });

  const policy = (await team.command("policy", "export")).stdout;
  const codeWith = async (change) => {
    const files = { "policy.json": policy };
    return (await aTeam({ change, files }).run("--seed", 3, "--policy", "policy.json")).code;
  };
  expect({
    kept: await codeWith(markup(10)),
    raised: await codeWith(markup(12)),
    dropped: await codeWith(billing()),
    droppedInYen: await codeWith(markup(10, "!yen")),
    droppedOnOneDay: await codeWith(markup(10, "r.day !== 2")),
  }).toEqual({ kept: 0, raised: 1, dropped: 1, droppedInYen: 1, droppedOnOneDay: 1 });
});

test("an intended step of rounding takes the place of the ruled one", async () => {
  const inSteps = (step) => `
    const stepped = ({ unitAmount, seats }) =>
      Number(${step}n * ((BigInt(unitAmount * seats) * days * 100n + whole * ${step / 2}n) / (whole * ${step}n)));
    credit = stepped(r.plan);
    charge = r.newPlan ? stepped(r.newPlan) : 0`;
  const cases = { features: ["seats", "currencies"], prices: [9000, 29_000, 99_000] };
  const [cancel, change] = [billing(inSteps(100)), billing(inSteps(100))];
  const team = aTeam({ cancel, change, cases, policy: { ...everythingRuled, roundTo: "major" } });
  const { id, asIf } = (await team.run()).findings.find(({ kind }) => kind === "shared");
  expect(asIf).toContain("a multiple of 100 minor units");
  await team.rule("rule", id, "--value", "intended");
  expect(await team.run("--seed", 2)).toMatchObject({ code: 0, lines: ["shared ruled"] });
  for (const name of ["cancel.mjs", "switch.mjs"]) team.write(name, billing(inSteps(50)));
  expect((await team.run()).code).toBe(1);
});

test("an intended waiver doesn't excuse a wider one", async () => {
  const waiver = (under) => billing(`if (credit < ${under}) credit = 0`);
  const team = aTeam({ change: waiver(100), cases: 1000 });
  const [{ id, asIf }] = (await team.run()).findings;
  expect(asIf).toBe("the credit is waived when under 100 minor units");
  await team.rule("rule", id, "--value", "intended");
  expect((await team.run("--seed", 2)).code).toBe(0);
  team.write("switch.mjs", waiver(150));
  expect(await team.run("--seed", 2)).toMatchObject({ code: 1, lines: ["unexplained switch open"] });
});

test("a broken house rule says what the rule gives, without the edit that took its place", async () => {
  const team = aTeam({ change: markup(10) });
  await team.rule("rule", (await team.run()).findings[0].id, "--value", "intended");
  team.write("switch.mjs", markup(20));
  const { findings, lines } = await team.run();
  expect(lines).toEqual(["unexplained switch open", "violation pinned-case switch open"]);
  const { detail, example } = findings.find(({ property }) => property);
  expect(detail).toContain(`$${((example.amounts.switch.charge * 11) / 1200).toFixed(2)}`);
});

test("a house rule that has no edit excuses no edit that gives none of its cases", async () => {
  const odd =
    "const bits = Number.parseInt(r.id.slice(2), 16); if (bits % 50 === 0 && credit > 99) credit -= 5 + (bits % 47)";
  const team = aTeam({ cancel: billing(odd), cases: 1000 });
  for (const { id } of (await team.run()).findings) await team.rule("rule", id, "--value", "intended", "--rate", 0.9);
  expect((await team.run("--seed", 2)).code).toBe(0);
  team.write("cancel.mjs", billing(`${odd}; else if (r.plan.seats > 1 && credit > 3) credit -= 3`));
  const { code, findings } = await team.run("--seed", 2);
  expect([code, findings[0].asIf, findings[0].status]).toEqual([1, "the credit is 3 minor units less", "open"]);
});

test("a house rule whose days are cut short fails", async () => {
  const refund = (days) => billing(`if (r.day <= ${days}) credit = r.plan.unitAmount * r.plan.seats`);
  const team = aTeam({ cancel: refund(14), cases: { count: 400, features: ["seats"] } });
  for (const { id } of (await team.run()).findings) await team.rule("rule", id, "--value", "intended");
  expect((await team.run("--seed", 2)).code).toBe(0);
  team.write("cancel.mjs", refund(10));
  for (const seed of [2, 3]) expect((await team.run("--seed", seed)).code).toBe(1);
});
