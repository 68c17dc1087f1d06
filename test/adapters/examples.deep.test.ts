import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { charts } from "../../src/billing/chart.js";
import { readLedger } from "../../src/billing/ledger.js";
import { caseAt } from "../../src/cases/generate.js";
import { requestFor } from "../../src/cases/request.js";
import { workedExample } from "../../src/cases/worked-example.js";
import { loadConfig } from "../../src/config/load.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { entriesUnder } from "../../src/policy/post.js";
import { opened, served } from "../support/agents.js";
import { folderWith, ledgerdiff, repository } from "../support/cli.js";

const examples = join(repository, "agents/examples");
// The tests need nothing but Node.
const noPython = spawnSync("python3", ["--version"]).status !== 0;

test.for([
  ["typescript", 1000],
  ["python", 1000],
  ["wrapper", 1000],
  ["http", 200],
  ["mcp", 10],
  ["stateful", 10],
])("the %s example posts what the default policy does", async ([name, count], { skip }) => {
  const config = await loadConfig(join(examples, "ledgerdiff.config.json"));
  const spec = config.agents[name];
  skip(noPython && spec.connection.kind === "command");
  if (name === "http") spec.connection.url = await served([process.execPath, "http-service.mjs"], examples);
  const requests = Array.from({ length: count }, (_, index) =>
    requestFor(spec.role, caseAt(config.defaults.settings, 1, index)),
  );
  const observations = await (await opened(spec)).run(
    requests.map((request) => ({ request, attemptId: request.id, trial: 0 })),
  );
  expect(
    observations.map(({ entries }, at) => readLedger(entries, spec.chart, requests[at].currencyDecimals).totals),
  ).toEqual(requests.map((request) => readLedger(entriesUnder(defaultPolicy, request), charts.standard, 2).totals));
});

test.skipIf(noPython)(
  "the Python and HTTP agents in the docs are short, pass the check, and raise one question",
  async () => {
    const docs = readFileSync(join(repository, "docs/agents.md"), "utf8");
    const [python, js, json] = ["python", "js", "json"].map(
      (language) => docs.split(`\`\`\`${language}\n`)[1].split("```")[0],
    );
    expect(Math.max(python.split("\n").length, js.split("\n").length)).toBeLessThan(25);
    const url = await served([process.execPath, "cancel.mjs"], folderWith({ "cancel.mjs": js }));
    const folder = folderWith({
      "switch.py": python,
      "ledgerdiff.config.json": json.replace("http://127.0.0.1:8080", url),
    });

    expect(await ledgerdiff(folder, "check", "cancel")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("3300"),
    });
    expect(await ledgerdiff(folder, "check", "switch")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("5000"),
    });
    const { code, json: report } = await ledgerdiff(folder, "run", "--cases", "200", "--seed", "1", "--json");
    expect(code).toBe(1);
    expect(report.findings).toMatchObject([
      { dimension: "effectiveDay", answers: { cancel: "unused", switch: "used" } },
    ]);
  },
);

test("the request in the docs is the one that an agent gets", () => {
  const [, shown] = /```json request\n(.*?)```/s.exec(readFileSync(join(repository, "docs/agents.md"), "utf8"));
  expect(JSON.parse(shown)).toEqual({ ...requestFor("proration", workedExample), id: "c_5d1f0a9e" });
});

test("today's code is compared with a recording of last release's", async () => {
  const source = readFileSync(join(examples, "cancel.ts"), "utf8");
  const { agents } = JSON.parse(
    /```json recording\n(.*?)```/s.exec(readFileSync(join(repository, "docs/agents.md"), "utf8"))[1],
  );
  const { today } = agents;
  const folder = folderWith({
    "cancel.ts": source,
    "changed.ts": source.replace("cycleDays - day", "cycleDays - day + 1"),
    "ledgerdiff.config.json": { agents },
    "changed.json": { agents: { ...agents, today: { ...today, module: "./changed.ts" } } },
  });
  expect(
    (await ledgerdiff(folder, "record", "today", "--out", "last-release.jsonl", "--cases", "150", "--seed", "9")).code,
  ).toBe(0);
  expect((await ledgerdiff(folder, "run", "--json")).json).toMatchObject({ verdict: "pass", totals: { matched: 150 } });
  const { json } = await ledgerdiff(folder, "run", "--config", "changed.json", "--json");
  expect(json.findings).toMatchObject([{ dimension: "effectiveDay", answers: { today: "unused", last: "used" } }]);
});

test.skipIf(noPython)("the stateful Python example, which has one thread, holds up under faults", async () => {
  const { json } = await ledgerdiff(
    examples,
    "run",
    "stateful",
    "--cases",
    "60",
    "--seed",
    "1",
    "--db",
    ":memory:",
    "--json",
  );
  expect(json).toMatchObject({ verdict: "pass", totals: { matched: 60 } });
});
