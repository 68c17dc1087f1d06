import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { aCase } from "../support/cases.js";
import { bin, folderWith, ledgerdiff, repository, start } from "../support/cli.js";

const starter = (name) => join(repository, "agents/starter", name);
const agents = {
  cancel: { role: "cancellation", module: starter("cancel.mjs") },
  switch: { role: "proration", module: starter("switch.mjs") },
};

test("init works whatever the package's type, and never overwrites", async () => {
  const folder = folderWith({ "package.json": { type: "commonjs" } });
  expect((await ledgerdiff(folder, "init")).code).toBe(0);
  const { code, json } = await ledgerdiff(folder, "run", "--json", "--seed", "7");
  expect([code, json.totals.cases, json.run.seed]).toEqual([1, 1000, 7]);
  expect(json.findings).toMatchObject([{ kind: "question", answers: { cancel: "unused", switch: "used" } }]);

  expect(readFileSync(join(folder, ".ledgerdiff/.gitignore"), "utf8")).toBe("*\n");
  writeFileSync(join(folder, "cancel.mjs"), "mine");
  expect(await ledgerdiff(folder, "init")).toMatchObject({ code: 2, stderr: expect.stringContaining("cancel.mjs") });
  expect(readFileSync(join(folder, "cancel.mjs"), "utf8")).toBe("mine");
});

test("a 90.00 to 150.00 upgrade from a cases file is stored, reported in every format and replayed", async () => {
  const folder = folderWith({ "billing/config.json": { agents }, "cases.jsonl": aCase() });
  const project = ["--config", "billing/config.json", "--db", "runs.db", "--json"];
  const files = ["--cases-file", "cases.jsonl", "--junit", "out/junit.xml", "--markdown", "out/summary.md"];
  const run = await ledgerdiff(folder, "run", "default", ...project, ...files, "--concurrency", "2");
  expect([run.code, run.json.totals.mismatched]).toEqual([1, 1]);
  expect(readFileSync(join(folder, "out/junit.xml"), "utf8")).toContain("<failure");
  expect(readFileSync(join(folder, "out/summary.md"), "utf8")).toContain("Does the day of the change count as used?");

  const replayed = await ledgerdiff(folder, "replay", run.json.run.id, aCase().id, ...project);
  expect(replayed.code).toBe(1);
  expect(replayed.json.example.amounts.switch).toEqual({ credit: 3000, charge: 5000, net: 2000 });
});

test.each([
  [["run", "--cases", "ten"], "--cases"],
  [["run", "--cases", "100000001"], "100,000,000"],
  [["run", "--cassse", "1"], "unknown option"],
  [["rnu"], "Did you mean run"],
  [[], "Usage"],
  [["run", "nightly"], 'no comparison "nightly"'],
  [["run", "--config", "none.json"], "none.json doesn't exist"],
  [["run", "--config", "lost.json"], "lost.json: agents.cancel.module leads to"],
  [["run", "--baseline", "lost.json"], "lost.json is not a report"],
  [["run", "--policy", "none.json"], "Can't read none.json"],
  [["run", "--cases-file", "."], "must be a file"],
  [["findings", "--db", "tpyo.db"], "no database tpyo.db"],
  [["report", "--html", "run.html", "--db", "tpyo.db"], "no database tpyo.db"],
  [["run", "--junit", "."], "Can't write ."],
  [["run", "--url", "cancel=http://127.0.0.1:1"], "not a url agent"],
])("%j exits 2 and says why", async (args, expected) => {
  const lost = { agents: { ...agents, cancel: { role: "cancellation", module: "./gone.mjs" } } };
  const folder = folderWith({ "ledgerdiff.config.json": { agents }, "lost.json": lost });
  expect(await ledgerdiff(folder, ...args)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(expected),
  });
  expect(existsSync(join(folder, ".ledgerdiff"))).toBe(false);
});

test("--json stays whole whatever the configuration prints or leaves open", async () => {
  const script = `import { execSync } from "node:child_process";
    import { writeSync } from "node:fs";
    console.log("one"); writeSync(1, "two\\n"); execSync("echo three", { stdio: "inherit" }); setInterval(() => {}, 1000);
    const memo = "x".repeat(100_000);
    const wordy = () => [{ account: "cash", debit: 1, credit: 0, memo }];
    export default { agents: { ...${JSON.stringify(agents)}, cancel: { role: "cancellation", function: wordy } } };`;
  const { code, json, stdout, stderr } = await ledgerdiff(
    folderWith({ "ledgerdiff.config.mjs": script }),
    "run",
    "--json",
    "--cases",
    "3",
  );
  expect([code, json.totals.cases, stdout.length > 100_000]).toEqual([1, 3, true]);
  expect(stderr).toContain("one\ntwo\nthree\n");
});

test.each([
  ["exits", "process.exit(0);"],
  ["waits for ever", "await new Promise(() => {});"],
  ["throws later", `setTimeout(() => { throw new Error("late"); }); export default ${JSON.stringify({ agents })};`],
])("a configuration that %s neither passes nor fails", async (_, script) => {
  expect((await ledgerdiff(folderWith({ "ledgerdiff.config.mjs": script }), "run")).code).toBe(3);
});

test.each([
  ["SIGINT", 130, "json", (config) => config],
  ["SIGTERM", 143, "mjs", (config) => `export default ${config}`],
])("%s stops the agents and leaves a run to resume", async (signal, expected, ending, written) => {
  const folder = folderWith({
    [`ledgerdiff.config.${ending}`]: written(
      JSON.stringify({
        agents: { ...agents, cancel: { role: "cancellation", module: "./slow.mjs", timeoutMs: 60_000 } },
      }),
    ),
    "slow.mjs": `import { writeFileSync } from "node:fs";
      export default () => new Promise(() => { writeFileSync("pid", String(process.pid)); setInterval(() => {}, 1000); });`,
  });
  const { child, done } = start(folder, process.execPath, [bin, "run", "--json", "--cases", "1"]);
  const pid = await vi.waitUntil(
    () => existsSync(join(folder, "pid")) && Number(readFileSync(join(folder, "pid"))),
    60_000,
  );
  child.kill(signal);
  expect(await done).toMatchObject({
    code: expected,
    stdout: "",
    stderr: expect.stringMatching(/ledgerdiff resume run_/),
  });
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), 10_000);
});
