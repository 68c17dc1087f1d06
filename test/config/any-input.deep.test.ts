import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import cancel from "../../agents/starter/cancel.mjs";
import switchPlan from "../../agents/starter/switch.mjs";
import { readLedger } from "../../src/billing/ledger.js";
import { toDecimal } from "../../src/billing/money.js";
import { caseArbitrary } from "../../src/cases/arbitrary.js";
import { completeCase } from "../../src/cases/case.js";
import { features } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { readBaseline } from "../../src/config/baseline.js";
import { readCases } from "../../src/config/case-file/read.js";
import { resolveConfig } from "../../src/config/load.js";
import { formatPolicyFile, parsePolicyFile } from "../../src/config/policy-file.js";
import { caseSchema } from "../../src/config/schemas.js";
import { compare } from "../../src/index.js";
import { anonymousRuling } from "../../src/rulings/anonymous.js";
import { aCase } from "../support/cases.js";
import { folderWith, repository } from "../support/cli.js";
import { damaged, resultOrRefusal } from "./damage.js";

const seeded = { seed: 20260420, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

async function casesIn(path, content) {
  writeFileSync(path, content);
  const cases = [];
  for await (const one of readCases(path, {}, 1)) cases.push(one);
  return cases;
}

function expectSound(one) {
  expect(one).toEqual(completeCase(one));
  expect(Date.parse(one.effectiveAt)).toBeGreaterThanOrEqual(Date.parse(one.period.start));
  expect(Date.parse(one.effectiveAt)).toBeLessThan(Date.parse(one.period.end));
  expect(one.day).toBeGreaterThanOrEqual(1);
  expect(Number.isSafeInteger(one.plan.unitAmount * one.plan.seats) && one.plan.unitAmount >= 0).toBe(true);
}

const chart = {
  version: "2",
  extends: "liability",
  amounts: "decimal",
  accounts: { Bank: "cash", Revenue: { debit: "unused_time_credit" } },
};
const address = "http://127.0.0.1:8080";
const configuration = {
  agents: {
    module: { role: "cancellation", module: "./cancel.mjs", chart, timeoutMs: 5, provider: "ours" },
    command: {
      role: "proration",
      command: ["node", "a.js"],
      env: { A: "1" },
      stripeFake: { port: 1 },
      hooks: ["setup"],
    },
    url: {
      role: "proration",
      url: address,
      webhookUrl: address,
      headersEnv: { Authorization: "TOKEN" },
      stateful: true,
      world: { without: ["race"] },
    },
    model: {
      role: "proration",
      openai: { model: "m", baseURL: address, apiKeyEnv: "KEY", tools: ["a"], price: { input: 1, output: 2 } },
    },
    stripe: { role: "proration", stripe: { baseURL: address, mode: "preview", apiKeyEnv: "KEY" } },
    preset: { role: "proration", preset: "stripe" },
    recording: { role: "proration", recording: "./last.jsonl" },
  },
  comparisons: { all: { agents: ["module", "recording"], seed: "date", trials: 2, budget: { costUsdMax: 1 } } },
  policy: { preset: "stripe", rounding: { cancellation: "up" }, proration: { divisor: 30 } },
  cases: { count: 5, features: ["tax"], prices: [999], currencies: ["USD"], timeZones: ["Asia/Tokyo"] },
  caseFile: { columns: { id: "Ref" }, defaults: { "plan.seats": 1 }, encoding: "latin1" },
  service: { publicUrl: address, previews: { url: [address] }, schedules: { night: { cron: "0 2 * * *" } } },
};

test("any configuration is resolved or clearly refused", async () => {
  expect(resolveConfig(configuration, repository).comparisons.all.cases).toBe(5);
  const property = fc.asyncProperty(damaged(configuration), async (input) => {
    const config = await resultOrRefusal(() => resolveConfig(input, repository));
    for (const { agents, cases } of Object.values(config?.comparisons ?? {})) {
      expect(agents.length >= 2 && agents.every(({ chart }) => chart.accounts.cash) && cases >= 1).toBe(true);
    }
  });
  await fc.assert(property, { ...seeded, numRuns: seeded.numRuns * 3 });
});

test("any chart file still reads a standard credit, or is clearly refused", async () => {
  const folder = folderWith();
  const agents = { cancel: { role: "cancellation", module: "./cancel.mjs", chart: "./chart.json" } };
  const entries = [
    { account: "unused_time_credit", debit: 30, credit: 0 },
    { account: "unused_time_credit", debit: 0, credit: 30 },
  ];
  const property = fc.asyncProperty(damaged(chart), async (input) => {
    writeFileSync(join(folder, "chart.json"), JSON.stringify(input));
    const read = (await resultOrRefusal(() => resolveConfig({ agents }, folder)))?.agents.cancel.chart;
    if (read) expect(readLedger(entries, read, 2).credit).toBe(read.amounts === "decimal" ? 3000 : 30);
  });
  await fc.assert(property, seeded);
});

test("no baseline, however damaged, excuses a finding that it doesn't have", async () => {
  const path = join(folderWith(), "main.json");
  const agents = {
    cancel: { role: "cancellation", function: cancel },
    switch: { role: "proration", function: switchPlan },
  };
  const trigger = { agent: "cancel", subject: "credit", conditions: [{ name: "seatsAtLeast", value: 2 }] };
  const findings = [{ id: "f_other", kind: "unexplained", status: "open", ...trigger }];
  const property = fc.asyncProperty(damaged({ findings }), async (input) => {
    writeFileSync(path, JSON.stringify(input));
    const baseline = await resultOrRefusal(() => readBaseline(path));
    if (baseline) expect((await compare({ agents, cases: 3, seed: 1, baseline })).verdict).toBe("fail");
  });
  await fc.assert(property, { ...seeded, numRuns: seeded.numRuns / 5 });
});

const common = { author: "finance-lead", reason: "Our terms say so.", at: "2026-04-20T09:30:00.000Z", supersedes: [] };
const rulings = [
  {
    ...common,
    id: "r1",
    kind: "decision",
    dimension: "divisor",
    values: { proration: "30" },
    example: { case: aCase() },
  },
  {
    ...common,
    id: "r2",
    kind: "acceptance",
    findingId: "f1",
    until: "2026-05-01T00:00:00.000Z",
    ceiling: { rate: 0.01 },
  },
  {
    ...common,
    id: "r3",
    kind: "pin",
    example: { case: aCase(), schedule: { faults: [{ kind: "decline" }] } },
    expected: { cancellation: [{ account: "unused_time_credit", debit: 3000, credit: 0 }] },
  },
  { ...common, id: "r4", kind: "withdrawal", supersedes: ["r1"] },
];

test("any policy file is read so that it can be written again, or is clearly refused", async () => {
  const reread = (log) => parsePolicyFile(JSON.parse(formatPolicyFile(log)), "policy.json");
  expect(reread([...rulings, rulings[0]])).toEqual(rulings);
  expect(() => reread([...rulings, { ...rulings[0], reason: "Another." }])).toThrow(/rulings\[4\].id is "r1"/);
  const property = fc.asyncProperty(damaged({ version: 1, rulings }), async (input) => {
    const log = await resultOrRefusal(() => parsePolicyFile(input, "policy.json"));
    if (log) expect(new Set(reread(log))).toEqual(new Set(log.map(anonymousRuling)));
  });
  await fc.assert(property, seeded);
});

test("every generated case is read back unchanged", () => {
  for (let index = 0; index < seeded.numRuns * 10; index++) {
    const generated = caseAt({ features }, seeded.seed, index);
    expect(caseSchema.parse(generated)).toEqual(generated);
  }
});

test("any line of JSON gives sound cases or is clearly refused", async () => {
  const path = join(folderWith(), "cases.jsonl");
  const sound = aCase({ history: [{ plan: aCase().plan, until: "2026-04-02T00:00:00Z" }], discount: { percent: 5 } });
  const property = fc.asyncProperty(damaged(sound), async (input) => {
    (await resultOrRefusal(() => casesIn(path, JSON.stringify(input))))?.forEach(expectSound);
  });
  await fc.assert(property, seeded);
});

const HEADER = ["currency", "time zone", "start", "end", "interval", "price", "seats", "effective"];
const cellsOf = ({ customer, period, plan, effectiveAt, currencyDecimals }) => [
  ...[customer.currency, customer.timeZone, period.start, period.end, period.interval],
  ...[toDecimal(plan.unitAmount, currencyDecimals), String(plan.seats), effectiveAt],
];

test("a CSV file gives back the cases that it was written from, whatever its dialect", async () => {
  const path = join(folderWith(), "cases.csv");
  const dialect = fc.tuple(
    fc.constantFrom(",", ";", "\t"),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom("", "\ufeff", "Title\n"),
  );
  const property = fc.asyncProperty(
    fc.array(caseArbitrary(), { minLength: 1 }),
    dialect,
    async (cases, [comma, end, top]) => {
      const rows = [HEADER, cellsOf(aCase()), ...cases.map(cellsOf)].map((cells) => cells.join(comma));
      const read = await casesIn(path, top + rows.join(end));
      expect(read.slice(1).map(cellsOf)).toEqual(cases.map(cellsOf));
    },
  );
  await fc.assert(property, { ...seeded, numRuns: seeded.numRuns / 5 });
});

test("any CSV cell, and any bytes, give sound cases or are clearly refused", async () => {
  const path = join(folderWith(), "cases.csv");
  const cell = fc.oneof(fc.string(), fc.stringMatching(/^[\d./:,T$ -]{1,20}$/), fc.nat().map(String));
  const row = fc.tuple(fc.nat(HEADER.length - 1), cell).map(([at, text]) => cellsOf(aCase()).with(at, text));
  const content = fc.oneof(
    { weight: 4, arbitrary: row.map((cells) => `${HEADER.join(";")}\n${cells.join(";")}`) },
    { weight: 1, arbitrary: fc.uint8Array({ maxLength: 200 }) },
  );
  const property = fc.asyncProperty(content, async (input) => {
    (await resultOrRefusal(() => casesIn(path, input)))?.forEach(expectSound);
  });
  await fc.assert(property, seeded);
});
