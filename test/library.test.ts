import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import cancel from "../agents/starter/cancel.mjs";
import switchPlan from "../agents/starter/switch.mjs";
import { configJsonSchema } from "../src/config/json-schema.js";
import { assertAgree, compare, openProject, UsageError } from "../src/index.js";
import { brokenProperties } from "../src/testing.js";
import { aCase } from "./support/cases.js";
import { folderWith, install, repository } from "./support/cli.js";

const agents = {
  cancel: { role: "cancellation", function: cancel },
  switch: { role: "proration", function: switchPlan },
};

test("a failed assertion shows the question, the money and the seed", async () => {
  const failure = assertAgree({ agents, cases: 100, seed: 7 });
  await expect(failure).rejects.toThrow(/seed: 7[\s\S]*count as used\?[\s\S]*\$33\.00 +\$30\.00/);
});

test("a difference that the policy prescribes passes, and an inconclusive run does not", async () => {
  const policy = { effectiveDay: { cancellation: "unused", proration: "used" } };
  expect((await assertAgree({ agents, cases: 100, policy })).totals.cases).toBe(100);
  const declines = { role: "proration", function: () => ({ error: { kind: "unsupported", message: "No." } }) };
  await expect(assertAgree({ agents: { ...agents, switch: declines }, cases: 20 })).rejects.toThrow(/^Inconclusive/);
});

test("every agent that is given is compared, on a cases file too", async () => {
  const casesFile = join(folderWith({ "cases.jsonl": aCase() }), "cases.jsonl");
  const { findings, totals } = await compare({ agents: { ...agents, again: agents.switch }, casesFile });
  expect(totals).toMatchObject({ cases: 1, mismatched: 1 });
  expect(findings[0].answers).toMatchObject({ cancel: "unused", switch: "used" });
});

test("a wrong option is refused by name", async () => {
  await expect(compare({ agents, csaes: 5 })).rejects.toThrow('Did you mean "cases"?');
  await expect(compare({ config: { agents }, cases: -1 })).rejects.toThrow(UsageError);
});

test("a pinned example is held against the agent that changes", async () => {
  let bonus = 0;
  const generous = (request) => switchPlan({ ...request, day: request.day - bonus });
  const project = await openProject({
    config: { agents: { ...agents, switch: { role: "proration", function: generous } } },
  });
  const [question] = (await project.run({ cases: 50, seed: 1 })).findings;
  project.rule({ kind: "pin", findingId: question.id, agent: "switch", author: "finance-lead", reason: "Checked." });
  bonus = 1;
  const failing = (await project.run({ cases: 50, seed: 1 })).findings.filter(({ status }) => status === "open");
  expect(failing).toContainEqual(
    expect.objectContaining({ agent: "switch", detail: expect.stringContaining("$30.00") }),
  );
  project.close();
});

test("a ledger that doesn't balance breaks that property", () => {
  const entries = [{ account: "unused_time_credit", debit: 3000, credit: 0 }];
  expect(brokenProperties("cancellation", aCase(), entries)).toHaveProperty("balance");
});

test("importing the package loads no dependency", () => {
  const hook = `export function resolve(name, context, next) { if (!/^(\\.|node:|file:)/.test(name)) throw new Error(name); return next(name); }`;
  const script = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    console.log(typeof (await import("./dist/index.js")).compare);`;
  expect(
    execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: repository, encoding: "utf8" }),
  ).toBe("function\n");
});

test("a user's strict TypeScript compiles without skipLibCheck, and without the database's types", () => {
  const source = `import { openProject } from "ledgerdiff";
    import { caseArbitrary } from "ledgerdiff/testing";
    export const credits = (await (await openProject()).run()).findings.map(({ example }) => example.amounts.cancel?.credit);
    export const cases = caseArbitrary();`;
  const options = "--noEmit --strict --module nodenext --lib es2023 --types node --listFiles".split(" ");
  const tsc = [join(repository, "node_modules/typescript/bin/tsc"), ...options];
  const types = ["--typeRoots", join(repository, "node_modules/@types")];
  const cwd = install(folderWith({ "user.mts": source }));
  const { status, stdout } = spawnSync(process.execPath, [...tsc, ...types, "user.mts"], { cwd, encoding: "utf8" });
  expect(stdout.match(/.*(error TS|drizzle|better-sqlite3).*/)?.[0]).toBeUndefined();
  expect(status).toBe(0);
});

test("the JSON Schema takes the repository's configuration, and refuses a typo", () => {
  const schema = z.fromJSONSchema(configJsonSchema());
  const config = JSON.parse(readFileSync(join(repository, "ledgerdiff.config.json"), "utf8"));
  expect(schema.safeParse(config).error).toBeUndefined();
  expect(schema.safeParse({ ...config, policy: { rounding: "halfup" } }).success).toBe(false);
});
