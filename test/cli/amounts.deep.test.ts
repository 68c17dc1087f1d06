import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listening } from "../support/agents.js";
import { folderWith, install, start, warmLedgerdiff } from "../support/cli.js";

const PART = `const part = (plan, { cycleDays, day }, more = 0) =>
  plan ? Math.round((plan.unitAmount * plan.seats * (cycleDays - day + more)) / cycleDays) : 0;\n`;
const lines = "{ credit: part(r.plan, r), charge: part(r.newPlan, r) }";
const net = (more = 0) => `{ net: part(r.newPlan, r, ${more}) - part(r.plan, r, ${more}) }`;
const answering = (reply) => `${PART}export default (r) => (${reply});`;
const cases = { features: ["seats"], prices: [900, 999, 2900, 4900, 19900] };

function projectWith(files, agents = {}) {
  const modules = Object.keys(files).map((file) => [file.split(".")[0], { role: "proration", module: `./${file}` }]);
  const config = { agents: { ...Object.fromEntries(modules), ...agents }, seed: 1, cases };
  return folderWith({ ...files, "ledgerdiff.config.json": JSON.stringify(config) });
}
const reportOf = async (folder, ...args) => JSON.parse((await warmLedgerdiff(folder, "run", "--json", ...args)).stdout);

test("a command, a service, an agent with tools and a recording all answer with amounts", async () => {
  const { url } = await listening((response, { request: { plan, newPlan, cycleDays, day } }) => {
    const part = ({ unitAmount, seats }) => Math.round((unitAmount * seats * (cycleDays - day)) / cycleDays);
    response.end(JSON.stringify({ net: part(newPlan) - part(plan) }));
  });
  const command = `import { createInterface } from "node:readline";\n${PART}
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, request: r } = JSON.parse(line);
      console.log(JSON.stringify({ id, ...${lines} }));
    }`;
  const folder = projectWith(
    { "own.mjs": answering(lines), "piped.mjs": command, "tooled.mjs": answering(net(1)) },
    {
      piped: { role: "proration", command: [process.execPath, "piped.mjs"] },
      served: { role: "proration", url },
      tooled: { role: "proration", module: "./tooled.mjs", tools: true },
    },
  );
  await warmLedgerdiff(folder, "record", "own", "--out", "old.jsonl", "--cases", "60");
  const path = join(folder, "ledgerdiff.config.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  config.agents.old = { role: "proration", recording: "./old.jsonl" };
  config.comparisons = { default: { agents: Object.keys(config.agents) } };
  writeFileSync(path, JSON.stringify(config));

  const { agents, findings, totals } = await reportOf(folder);
  expect(totals).toMatchObject({ cases: 60, errored: 0, skipped: 0 });
  expect(
    Object.fromEntries(agents.map(({ name, gives, policy }) => [name, `${gives} ${policy.effectiveDay}`])),
  ).toEqual({
    own: "lines used",
    piped: "lines used",
    served: "net used",
    old: "lines used",
    tooled: "net unused",
  });
  expect(findings.map(({ dimension }) => dimension)).toEqual(["effectiveDay"]);
});

test("workers and shards give amounts the same verdict", async () => {
  const folder = projectWith({ "a.mjs": answering(lines), "b.mjs": answering(net(1)) });
  const whole = await reportOf(folder, "--cases", "24000");
  for (const shard of [1, 2])
    await warmLedgerdiff(folder, "run", "--cases", "24000", "--shard", `${shard}/2`, "--bundle", `${shard}.bundle`);
  const merged = JSON.parse(
    (await warmLedgerdiff(folder, "merge", "1.bundle", "2.bundle", "--json", "--db", "merged.db")).stdout,
  );
  const gist = ({ totals, findings }) => [
    totals,
    findings.map(({ dimension, cases, stake }) => [dimension, cases, stake]),
  ];
  expect(gist(merged)).toEqual(gist(whole));
  expect(whole.findings.map(({ dimension }) => dimension)).toEqual(["effectiveDay"]);
});

test("no report shows an account for amounts, nor a credit for a net", async () => {
  const folder = install(projectWith({ "a.mjs": answering(lines), "b.mjs": answering(net(1)) }));
  const { stdout } = await warmLedgerdiff(folder, "run", "--report", "report.json");
  await warmLedgerdiff(folder, "report", "--html", "report.html");
  const [{ id }] = JSON.parse(readFileSync(join(folder, "report.json"), "utf8")).findings;
  const replayed = await warmLedgerdiff(folder, "replay", id);
  const page = readFileSync(join(folder, "report.html"), "utf8");
  for (const text of [stdout, replayed.stdout]) {
    expect(text).toMatch(/^ +credit +\$[\d.]+\n(.*\n)? +net +-?\$[\d.]+ +-?\$[\d.]+ +<- differs$/m);
    expect(text).not.toMatch(/unused_time_credit|Account/);
  }
  expect(stdout).toMatch(/Held +whole-amounts, credit-ceiling\n/);
  expect(page).toContain("Net given");
  expect(page).not.toMatch(/The ledgers|Debit<|Credit posted/);

  await warmLedgerdiff(folder, "export", "test", id, "--framework", "node", "--out", "fixed.test.mjs");
  const exported = async () => (await start(folder, process.execPath, ["fixed.test.mjs"]).done).code;
  expect(await exported()).toBe(1);
  writeFileSync(join(folder, "b.mjs"), answering(net()));
  expect(await exported()).toBe(0);
});

test.each([
  [lines, 0, "is ready"],
  [net(), 0, "is ready"],
  ["{ net: part(r.plan, r) - part(r.newPlan, r) }", 1, "negative when the customer is owed"],
  ["{ credit: Math.round(part(r.plan, r) / 100) }", 1, '"amounts":"decimal"'],
  ["{ charge: part(r.newPlan, r) - part(r.plan, r) }", 1, "answer with { net }"],
  ["{ refund: part(r.plan, r) }", 1, '"refund" is not read'],
])("check on an agent that answers %s exits %i", async (reply, code, words) => {
  const folder = folderWith({
    "a.mjs": answering(reply),
    "ledgerdiff.config.json": JSON.stringify({ agents: { a: { role: "proration", module: "./a.mjs" } } }),
  });
  const checked = await warmLedgerdiff(folder, "check", "a");
  expect(checked.stdout.replace(/\s+/g, " ")).toContain(words);
  expect(checked.code).toBe(code);
});

test("explain says first that no policy fits one amount due given as a charge, and fits it as a net", async () => {
  const due = "Math.max(0, part(r.newPlan, r) - part(r.plan, r))";
  const folder = projectWith({ "a.mjs": answering(`{ charge: ${due} }`), "b.mjs": answering(`{ net: ${due} }`) });
  const { stdout } = await warmLedgerdiff(folder, "explain", "a");
  expect(stdout).toMatch(/^No known policy fits a /);
  expect(stdout).not.toContain("follows this policy");
  expect(stdout).toContain("As if only the difference between the charge and the credit were given");
  const explained = JSON.parse((await warmLedgerdiff(folder, "explain", "b", "--json")).stdout);
  expect(explained).toMatchObject({ missed: 0, policy: { excessCredit: "forfeited", timing: "now" } });
});

test("what an agent with tools returns is no answer unless it is a figure", async () => {
  const posting = `${PART}export default async (r, { tools }) => {
    const credit = part(r.plan, r);
    const entries = [{ account: "unused_time_credit", debit: credit }, { account: "customer_balance", credit }];
    if (credit > 0) await tools.post_entries({ entries });
    return credit > 0 ? { credit: 1 } : { charge: null };
  };`;
  const tooled = { role: "cancellation", module: "./a.mjs", tools: true };
  const report = await reportOf(
    projectWith({ "a.mjs": posting, "b.mjs": answering(lines) }, { a: tooled }),
    "--cases",
    "100",
  );
  expect([report.verdict, report.agents.map(({ gives }) => gives)]).toEqual(["pass", [undefined, "lines"]]);
});
