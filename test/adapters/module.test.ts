import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { loadLocalAgent } from "../../src/adapters/module/local.js";
import { UsageError } from "../../src/base/usage-error.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";
import { folderWith } from "../support/cli.js";
import { connections } from "./fixtures/connections.js";

const third = '(request) => [{ account: "unused_time_credit", debit: request.plan.unitAmount / 3 }]';
const moduleOf = (files) => aSpec({ kind: "module", path: join(folderWith(files), Object.keys(files)[0]) });

test.each([
  ["CommonJS", { "a.cjs": `module.exports = ${third}` }],
  ["compiled CommonJS", { "a.cjs": `exports.__esModule = true; exports.default = ${third}` }],
  [
    "TypeScript with a path alias and a CommonJS import",
    {
      "a.ts":
        'import third from "@billing/third"; import { UsageError } from "ledgerdiff"; enum E { A }; export default UsageError && third;',
      "third.ts": 'import third from "./old.cjs"; export default third as unknown;',
      "old.cjs": `module.exports = ${third}`,
      "tsconfig.json": '{ "compilerOptions": { "paths": { "@billing/*": ["./*"] } } }',
    },
  ],
])("a module may be %s", async (_, files) => {
  const agent = await opened(moduleOf(files));
  expect((await agent.run([aCall()])).map(resultOf)).toEqual([3000]);
});

test.each([
  [`export const cancel = ${third}`, 'It exports cancel: add "export default cancel".'],
  ['import "./missing.js"', "Cannot find module"],
  ["export default (", "SyntaxError"],
  ['console.error("no DATABASE_URL"); process.exit(1)', /exited with code 1.*no DATABASE_URL/s],
])("a module that can't be used is refused before any case: %s", async (source, message) => {
  const opening = opened(moduleOf({ "a.mjs": source }));
  await expect(opening).rejects.toThrow(UsageError);
  await expect(opening).rejects.toThrow(message);
});

test("a slow import does not count against a call's timeout", async () => {
  const spec = moduleOf({ "a.mjs": `await new Promise((done) => setTimeout(done, 600)); export default ${third}` });
  const agent = await opened({ ...spec, timeoutMs: 200 });
  expect((await agent.run([aCall()])).map(resultOf)).toEqual([3000]);
});

test("a module may log, and then write more than a pipe holds straight to its descriptors", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const source = `import { writeSync } from "node:fs";
    export default (request) => {
      console.log("starting");
      console.error("starting");
      for (let count = 0; count < 64; count++) writeSync(1 + (count % 2), "x".repeat(2 ** 17));
      return (${third})(request);
    }`;
  const agent = await opened({ ...moduleOf({ "a.mjs": source }), timeoutMs: 60_000 });
  expect((await agent.run([aCall()])).map(resultOf)).toEqual([3000]);
});

test("a throw keeps the agent's own stack frames and none of ours", async () => {
  const [{ stderr }] = await (await opened(aSpec(await connections.module("conduct.mjs")))).run([aCall("throw")]);
  expect(stderr).toMatch(/^RangeError: No days left(\n {4}at .*conduct\.mjs:\d+:\d+\))+$/);
});

test("run in this process, a module gives the same observations as in its own", async () => {
  const spec = aSpec(await connections.module("conduct.mjs"));
  const calls = ["reuse", "late", "reuse", "throw", "rich", "notNumber"].map((conduct, at) => aCall(conduct, 300 * at));
  const local = await (await loadLocalAgent(spec)).run(calls);
  const hosted = await (await opened(spec)).run(calls);
  const withoutStacks = (observations) => observations.map(({ stderr: _, ...rest }) => rest);
  expect(local.map(resultOf)).toEqual([0, 100, 200, "crash", 400, "reply"]);
  expect(withoutStacks(local)).toStrictEqual(withoutStacks(hosted));
});
