import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/cli.js";
import { run } from "./project.js";

/** The smallest run that has workers. A budget keeps the same run from them. */
const CASES = 10_001;
const withoutWorkers = ["--budget-seconds", "9999", "--db", "ordinary.db"];

const RARE = "parseInt(request.id.slice(2), 16) % 2500 === 0";

/** An agent that takes its credit from `memo` on a rare path, and puts `rare` there if it finds none. */
const memoising = (top, rare) => `import { appendFileSync } from "node:fs";
${top}
export default (request, { options }) => {
  let credit = Math.round((request.plan.unitAmount * request.plan.seats * (request.cycleDays - request.day)) / request.cycleDays);
  if (${RARE}) {
    appendFileSync("programs", process.argv[1] + "\\n");
    credit = Number((memo[request.id] ??= ${rare}));
  }
  return [{ account: "unused_time_credit", debit: credit }, { account: "customer_balance", credit }];
};`;

function projectOf(files, [right, wrong]) {
  const agents = {
    right: { role: "cancellation", module: `./${right}` },
    wrong: { role: "cancellation", module: `./${wrong}`, options: { wrong: true } },
  };
  return folderWith({ "ledgerdiff.config.json": { agents, cases: { features: [] } }, ...files });
}

const inPackage = {
  "node_modules/memo/package.json": { name: "memo", main: "index.js" },
  "node_modules/memo/index.js": "module.exports = {};",
};
const required = `import { createRequire } from "node:module"; const memo = createRequire(import.meta.url)("./memo.cjs");`;

test.each([
  ["an ES module", 'import memo from "./memo.mjs";', { "memo.mjs": "export default {};" }, ["a.mjs", "b.mjs"]],
  ["a CommonJS module", required, { "memo.cjs": "module.exports = {};" }, ["a.mjs", "b.mjs"]],
  [
    "a TypeScript module",
    'import { memo } from "./memo.ts";',
    { "memo.ts": "export const memo: object = {};" },
    ["a.ts", "b.ts"],
  ],
  ["a package", 'import memo from "memo";', inPackage, ["a.mjs", "b.mjs"]],
  ["the one file that both are", "const memo = {};", {}, ["a.mjs", "a.mjs"]],
  ["globalThis", "const memo = (globalThis.memo ??= {});", {}, ["a.mjs", "b.mjs"]],
  ["process.env", "const memo = process.env;", {}, ["a.mjs", "b.mjs"]],
])("a memo in %s doesn't make a wrong agent agree with a right one", async (_, top, shared, names) => {
  const source = memoising(top, "options?.wrong ? 0 : credit");
  const folder = projectOf({ ...shared, ...Object.fromEntries(names.map((name) => [name, source])) }, names);
  const inWorkers = await run(folder, CASES);
  expect(readFileSync(join(folder, "programs"), "utf8")).toContain("worker.js");
  expect(inWorkers.code).toBe(1);
  expect(inWorkers.findings[0].firstCase).toBeGreaterThan(512);
  expect(inWorkers).toEqual(await run(folder, CASES, ...withoutWorkers));
});

test.each([
  ["replaces a built-in", "const { floor } = Math; Math.floor = (value) => floor(value) + Number(value % 1 > 0.9);"],
  ["tells its parent that it is ready", 'process.send?.("ready");'],
])("an agent that %s changes no case and no answer", async (_, top) => {
  const files = {
    "a.mjs": memoising(`${top} const memo = {};`, "credit"),
    "b.mjs": memoising("const memo = {};", "credit").replace("Math.round", "Math.ceil"),
  };
  const folder = projectOf(files, ["a.mjs", "b.mjs"]);
  const inWorkers = await run(folder, CASES);
  expect(inWorkers).toMatchObject({ code: 1, totals: { cases: CASES } });
  expect(inWorkers).toEqual(await run(folder, CASES, ...withoutWorkers));
});

test("three agents, with trials and one call at a time, each keep their own answers", async () => {
  const agent = (name) => [name, { role: "cancellation", module: `./${name}.mjs` }];
  const folder = folderWith({
    "ledgerdiff.config.json": {
      agents: Object.fromEntries(["a", "b", "c"].map(agent)),
      comparisons: { default: { agents: ["a", "b", "c"], trials: 2, concurrency: 1 } },
      cases: { features: [] },
    },
    "a.mjs": memoising("const memo = {};", "credit"),
    "b.mjs": memoising("const memo = {};", "0"),
    "c.mjs": memoising("const memo = {};", "credit"),
  });
  const inWorkers = await run(folder, 5001);
  expect(readFileSync(join(folder, "programs"), "utf8")).toContain("worker.js");
  expect(inWorkers.code).toBe(1);
  expect(inWorkers).toEqual(await run(folder, 5001, ...withoutWorkers));
});
