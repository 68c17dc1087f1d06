import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { causes, outcome, project, run } from "./project.js";

/** Module agents are run in worker processes beyond 10,000 cases. */
const LARGE = 12_000;

test("two correct agents give no finding over 100,000 cases", async () => {
  expect(await run(project("agent()", "agent()"), 100_000)).toMatchObject({
    code: 0,
    totals: { cases: 100_000, matched: 100_000 },
    findings: [],
  });
});

test("modules give the same findings, counts and money as functions, even when both import one cache", async () => {
  // Were the cache shared, the second agent would repeat the first one's answers and the two would seem to agree.
  const files = {
    "cache.mjs": `const answers = new Map();
      export const cached = (answer) => (request) => {
        if (request.newPlan?.unitAmount) return answer(request);
        if (!answers.has(request.id)) answers.set(request.id, answer(request));
        return answers.get(request.id);
      };`,
  };
  const overflows = `agent({ effectiveDay: "unused", adjust: ({ credit }) => ({ credit: Math.min(credit, 2 ** 31 - 1) }) })`;
  const agents = ["agent()", overflows];
  const [modules, functions] = await Promise.all([
    run(project(...agents.map((agent) => `(await import("./cache.mjs")).cached(${agent})`), { files }), LARGE),
    run(project(...agents, { inProcess: true }), LARGE),
  ]);
  expect(causes(modules)).toEqual(["question effectiveDay", "unexplained switch"]);
  expect(modules).toEqual(functions);
});

test("a large cases file gives modules the same findings, counts and money as functions", async () => {
  const lines = Array.from({ length: LARGE }, (_, index) =>
    JSON.stringify({ ...caseAt({ features: defaultFeatures }, 99, index), id: `sub-${index}` }),
  );
  const agents = ["agent()", `agent({ effectiveDay: "unused" })`];
  const files = { "cases.jsonl": lines.join("\n") };
  const [modules, functions] = await Promise.all(
    [false, true].map((inProcess) =>
      run(project(...agents, { files, inProcess }), LARGE, "--cases-file", "cases.jsonl"),
    ),
  );
  expect(causes(modules)).toEqual(["question effectiveDay"]);
  expect(modules).toEqual(functions);
});

test("shards large enough to be judged by workers equal one run", async () => {
  const folder = project("agent()", `agent({ rounding: "down" })`);
  for (const shard of [1, 2]) await run(folder, 110_000, "--shard", `${shard}/2`, "--bundle", `${shard}.bundle`);
  const merged = await outcome(folder, "merge", "1.bundle", "2.bundle", "--db", "merged.db");
  expect(causes(merged)).toEqual(["question rounding"]);
  expect(merged).toEqual(await run(folder, 110_000, "--db", "whole.db"));
});

test.each([
  ["exits", "process.exit(0)", `throw new Error("no")`, "crash"],
  ["spins", "for (;;);", "return new Promise(() => {})", "timeout"],
])("a module that %s on rare cases is blamed for those alone", async (_, fault, harmlessFault, property) => {
  const failing = (statement) => `(request) => {
    if (parseInt(request.id.slice(2), 16) % 6000 === 0) { ${statement} }
    return agent()(request);
  }`;
  const peer = `agent({ rounding: "down" })`;
  const [modules, functions] = await Promise.all([
    run(project(failing(fault), peer, { timeoutMs: 500 }), LARGE),
    run(project(failing(harmlessFault), peer, { timeoutMs: 500, inProcess: true }), LARGE),
  ]);
  expect(causes(modules)).toEqual(["question rounding", `violation ${property} cancel`]);
  expect(modules).toEqual(functions);
});
