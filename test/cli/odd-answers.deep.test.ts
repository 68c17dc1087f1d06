import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ledgerdiff } from "../support/cli.js";
import { agentSource, aProject, spawnService } from "../support/service.js";

const twice = (line) => `const line = ${line}; const entries = [line, line];`;
const huge = twice('{ account: "unused_time_credit", debit: 1e308, credit: 0 }');
const withAgent = (first, settings = {}) =>
  aProject({
    files: { "new.mjs": agentSource({ first }) },
    agents: { new: { role: "cancellation", module: "./new.mjs", ...settings } },
  });

test.each([
  ["1e308 twice", `${huge} return entries;`],
  ["400 digits", `${twice('{ account: "unused_time_credit", debit: "9".repeat(400), credit: 0 }')} return entries;`],
  ["-1e308 twice to an unknown account", `${twice('{ account: "other", debit: 0, credit: -1e308 }')} return entries;`],
  [
    "1e308 twice through its tools",
    `${huge} return void (await context.tools.post_entries({ entries }));`,
    { tools: true },
  ],
  ["1e308 twice at a cost of 1e308", `${huge} return { entries, usage: { costUsd: 1e308 } };`, { provider: "dear" }],
])("an agent that posts %s has a finding, in a run that can be published and shown", async (_, first, settings) => {
  const folder = withAgent(first, settings);
  const { url, api } = await spawnService(folder);
  const { code, json, stderr } = await ledgerdiff(
    folder,
    ...["run", "--db", "own.db", "--publish", url, "--bundle", "run.gz", "--json"],
  );
  expect(code, stderr).toBe(1);
  const finding = json.findings.find(({ property }) => property === "whole-amounts");
  expect(finding).toMatchObject({ agent: "new", cases: 100 });
  for (const path of [`/runs/${json.run.id}`, `/runs/${json.run.id}/cases/1`, `/findings/${finding.id}`]) {
    expect(await api(path)).toMatchObject({ status: 200, body: expect.not.stringMatching(/NaN|Infinity|∞/) });
  }
  expect(await ledgerdiff(folder, "merge", "run.gz", "--db", ":memory:")).toMatchObject({
    code: 1,
    stdout: expect.not.stringMatching(/NaN|Infinity|∞/),
  });
});

const CODES = "\u001b[2J\u009b31m\u0007\u202e";
const RAW = /.{0,40}([^\P{Cc}\n\t]|\u202e)/gu;

test("escape codes in an agent's text and in a case's id are text in every output", async () => {
  const text = JSON.stringify(`Wiped${CODES}`);
  const folder = aProject({
    files: {
      "new.mjs": agentSource({ first: `return [{ account: ${text}, debit: 1, credit: 0, [${text}]: ${text} }];` }),
      "cases.jsonl": {
        id: `=row${CODES}`,
        customer: { id: "cus_1", currency: "USD" },
        period: { start: "2026-04-01", end: "2026-05-01" },
        plan: { id: "basic", unitAmount: 9000 },
        effectiveAt: "2026-04-20",
      },
    },
  });
  const written = "--report report.json --junit junit.xml --markdown summary.md".split(" ");
  const run = await ledgerdiff(folder, "run", "--cases-file", "cases.jsonl", ...written);
  await ledgerdiff(folder, "report", "--csv", "rows.csv", "--html", "report.html");
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const { id, example } = JSON.parse(read("report.json")).findings.find(
    ({ property }) => property === "known-accounts",
  );
  expect(example.entries.new[0].account).toBe(`Wiped${CODES}`);
  const outputs = {
    run: run.stdout,
    finding: (await ledgerdiff(folder, "findings", id)).stdout,
    json: (await ledgerdiff(folder, "findings", id, "--json")).stdout,
    replay: (await ledgerdiff(folder, "replay", id)).stdout,
    check: (await ledgerdiff(folder, "check", "new")).stdout,
  };
  for (const name of ["report.json", "junit.xml", "summary.md", "rows.csv", "report.html"]) outputs[name] = read(name);
  for (const [name, output] of Object.entries(outputs)) {
    expect(output.match(RAW), name).toBeNull();
    expect(output, name).toContain("u009b31m");
  }
  expect(read("rows.csv")).toContain("'=row\\u001b[2J");
});

test("escape codes in the error of an agent that won't load are text", async () => {
  const folder = aProject({ files: { "new.mjs": `throw new Error(${JSON.stringify(`Wiped${CODES}`)});` } });
  const { code, stderr } = await ledgerdiff(folder, "run");
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("u009b31m") });
  expect(stderr.match(RAW)).toBeNull();
});
