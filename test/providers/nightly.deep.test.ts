import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { modelProxySettings } from "../../src/adapters/openai/settings.js";
import { modelFailures } from "../../src/checks/model-failures.js";
import { resolveConfig } from "../../src/config/load.js";
import { defaultPolicy } from "../../src/policy/dimensions.js";
import { entriesUnder } from "../../src/policy/post.js";
import { aProvider, calling, creditOf, failing, observe, read, saying, toolCall } from "../adapters/openai/provider.js";
import { folderWith, ledgerdiff, repository } from "../support/cli.js";

const manual = readFileSync(join(repository, "docs/nightly.md"), "utf8");
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"))].map(([, code]) => code);
afterEach(() => vi.unstubAllEnvs());

/** A model that is right on every case. */
function faultless({ messages }) {
  const results = messages.filter(({ role }) => role === "tool");
  if (results.length !== 1) return results.length === 0 ? calling(read) : saying("Done.");
  return calling(toolCall("post_entries", { entries: entriesUnder(defaultPolicy, JSON.parse(results[0].content)) }));
}

/** Each call costs a cent. */
async function modelAgent(script, role = "cancellation") {
  const provider = await aProvider(script);
  const openai = { model: "m", baseURL: provider.baseURL, price: { input: 3, output: 10 / 3 } };
  return { ...provider, agent: { role, openai } };
}

function project(agents, files = {}) {
  const config = { agents, comparisons: { default: { agents: Object.keys(agents) } } };
  const folder = folderWith({ "ledgerdiff.config.json": config, ...files });
  return async (...flags) => {
    const { code, json } = await ledgerdiff(folder, "run", "--json", "--seed=1", ...flags);
    return { code, ...json };
  };
}

test("the offline nightly comparison ranks three simulated models and names their habits", async () => {
  const config = join(repository, "ledgerdiff.config.json");
  const { code, json } = await ledgerdiff(
    folderWith(),
    "run",
    "nightly",
    "--config",
    config,
    "--db=a.db",
    "--seed=1",
    "--cases=30",
    "--json",
  );
  expect(code).toBe(1);
  expect(json.providers.rows[0]).toMatchObject({
    provider: "simulated/steady with calculator",
    simulated: true,
    share: 1,
    cases: 30,
  });
  expect(json.providers.pairs.filter(({ better }) => better).length).toBeGreaterThanOrEqual(2);
  const named = json.findings.map(({ agent, property, kind }) => `${agent?.split("-")[0]} ${property ?? kind}`);
  expect(named).toEqual(
    expect.arrayContaining([
      "hasty acts-on-yes",
      "hasty waits-for-yes",
      "hasty claims-done",
      "hasty unstable",
      "muddled states-amount",
      "muddled repeated-call",
      "muddled wrong-tool",
    ]),
  );
  expect(named.filter((name) => name.startsWith("steady"))).toEqual([]);
  const { failures } = json.providers.rows.find(({ provider }) => provider === "simulated/muddled");
  const checks = json.properties.filter(({ name }) => name in modelFailures);
  expect(checks.map(({ name, checked, failed }) => [name, checked, failed])).toEqual(
    Object.keys(modelFailures).map((name) => [name, 540, failures.find((one) => one.name === name)?.answers ?? 0]),
  );
});

test("the documented first run passes against a model that is right, within its budget of calls", async () => {
  const { baseURL, requests } = await aProvider(faultless);
  vi.stubEnv("MODEL", "m");
  vi.stubEnv("BASE_URL", baseURL);
  const config = join(repository, "agents/models/real.config.js");
  const { code, json } = await ledgerdiff(folderWith(), "run", "--config", config, "--db=a.db", "--json");
  expect([code, json.totals.matched]).toEqual([0, 5]);
  expect(requests.length).toBeLessThanOrEqual(3 * 60);
});

test("a provider with no quota is stopped while the others are scored on every case", async () => {
  const broke = await modelAgent([failing(429, { code: "insufficient_quota", message: "No quota" })]);
  const [a, b] = [await modelAgent(faultless), await modelAgent(faultless, "proration")];
  const report = await project({ a: a.agent, b: b.agent, broke: broke.agent })("--cases=60");
  expect(report).toMatchObject({ code: 3, findings: [], totals: { errored: 60 } });
  expect(report.providers.rows.map(({ cases }) => cases)).toEqual([60, 60, 0]);
  expect(broke.requests.length).toBeLessThanOrEqual(32);
});

test("a budget of 50 cents buys 50 calls, and the cases that they answered are kept", async () => {
  const [a, b] = [await modelAgent(faultless), await modelAgent(faultless)];
  const report = await project({ a: a.agent, b: b.agent })("--cases=500", "--budget-usd=0.5");
  expect(report).toMatchObject({ code: 3, reasons: expect.arrayContaining([expect.stringContaining("$0.5 ran out")]) });
  expect((a.requests.length + b.requests.length) / 3).toBe(50);
  expect(report.totals.matched).toBeGreaterThanOrEqual(20);
});

test("a replay finds what the recorded run found, with no provider, and other cases are no pass", async () => {
  const slips = (body) => (/"seats":[2-9]/.test(body.messages[3]?.content) ? saying("Done.") : faultless(body));
  const [a, b] = [await modelAgent(faultless), await modelAgent(slips)];
  const run = project({ a: a.agent, b: b.agent });
  const flags = ["--cases=12", "--trials=2"];
  const recorded = await run(...flags, "--record=replies", "--db=night.db");
  a.close();
  b.close();
  const replayed = await run(...flags, "--replay=replies", "--db=pull.db");
  expect(recorded.findings).toMatchObject([{ agent: "b", property: "no-tool-call" }]);
  expect([replayed.totals, replayed.findings, replayed.providers]).toEqual([
    recorded.totals,
    recorded.findings,
    recorded.providers,
  ]);
  expect(await run("--cases=2", "--seed=2", "--replay=replies", "--db=other.db")).toMatchObject({
    code: 3,
    totals: { matched: 0 },
  });
});

test("variants of a user's own agent are scored by provider, with the cost that they report", async () => {
  const source = `export default ({ plan, cycleDays, day }, { options }) => {
    const credit = Math.round((plan.unitAmount * plan.seats * (cycleDays - day)) / cycleDays);
    const entries = [{ account: "unused_time_credit", debit: credit }, { account: "customer_balance", credit: credit + (options.model === "poor") }];
    return { entries, usage: { costUsd: 0.25 } };
  };`;
  const variant = {
    role: "cancellation",
    module: "./agent.mjs",
    provider: "mistral",
    price: { input: 0.1, output: 0.3 },
    options: {},
  };
  const agents = { good: variant, poor: { ...variant, provider: "other", options: { model: "poor" } } };
  const { providers } = await project(agents, { "agent.mjs": source })("--cases=8");
  expect(providers.rows).toMatchObject([
    { provider: "mistral", share: 1, costUsd: 2 },
    { provider: "other", share: 0, costUsd: 2 },
  ]);
});

test("the manual's matrix loads, its tools post, and it names every setting of the proxy", async () => {
  expect(resolveConfig(JSON.parse(blocks("json")[0]), repository).comparisons.nightly.agents).toHaveLength(2);
  const directory = folderWith({ "tools.mjs": blocks("js")[0] });
  const script = [calling(toolCall("issue_credit", { cents: 3000 })), saying("Done.")];
  expect((await observe(script, { tools: ["./tools.mjs"] }, { directory })).observation.entries).toEqual(
    creditOf(3000),
  );
  for (const name of Object.keys(modelProxySettings.shape)) expect(manual).toContain(`\`${name}\``);
});
