import { expect, test } from "vitest";
import { ledgerdiff } from "../support/cli.js";
import { causes, project, run } from "./project.js";

test("a ceiling on the credit that both agents share is a house rule, and the charge is still read as posted", async () => {
  const capped = "agent({ adjust: ({ credit }) => ({ credit: Math.min(credit, 5000) }) })";
  const findings = [{ cause: "shared" }];
  expect(await run(project(capped, capped), 500)).toMatchObject({ code: 0, totals: { matched: 500 }, findings });
});

test("an agent that adds the credit to a paid plan's charge is not taken to settle in deferred revenue", async () => {
  const keepsCredit = "agent({ adjust: ({ credit, charge }) => ({ charge: charge && charge + credit }) })";
  const report = await run(project("agent()", keepsCredit), 500);
  expect(causes(report)).toEqual(["unexplained switch"]);
  expect(report.findings[0].firstCase).toBe(1);
});

test("two floating-point agents that differ in one way give one finding", async () => {
  const folder = project("agent({ share: floatShare })", `agent({ share: floatShare, effectiveDay: "unused" })`);
  expect(causes(await run(folder, 3000))).toEqual(["question effectiveDay"]);
});

test("an agent that prints in every way it can is not blamed for it, and leaves the JSON whole", async () => {
  const noisy = `await import("node:fs").then(({ writeSync }) => (request) => {
    console.log("logged");
    process.stdout.write("written\\n");
    writeSync(1, "written to the descriptor\\n");
    return agent()(request);
  })`;
  expect(await run(project(noisy, noisy), 1000)).toMatchObject({ code: 0, totals: { matched: 1000 }, findings: [] });
});

test("a module whose answers depend on earlier calls is told so", async () => {
  const caching = `((prices) => (request) => {
    const { plan } = request;
    if (plan.seats > 1) prices[plan.id] ??= plan.unitAmount;
    return agent()({ ...request, plan: plan.seats > 1 ? { ...plan, unitAmount: prices[plan.id] } : plan });
  })({})`;
  const details = async (cancel) => {
    const { json } = await ledgerdiff(project(cancel, "agent()"), "run", "--json", "--seed", "7");
    return json.findings.map(({ detail }) => detail).join();
  };
  expect(await details(caching)).toContain("depends on earlier calls");
  expect(await details(caching.replace("??= plan.unitAmount", "= 1"))).not.toContain("depends on earlier calls");
});
