import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { caseArbitrary } from "../../src/cases/arbitrary.js";
import { completeCase } from "../../src/cases/case.js";
import { features } from "../../src/cases/features.js";
import { caseAt } from "../../src/cases/generate.js";
import { readCases } from "../../src/config/case-file/read.js";
import { readJsonFile } from "../../src/config/json-file.js";
import { resolveConfig } from "../../src/config/load.js";
import { formatPolicyFile, parsePolicyFile } from "../../src/config/policy-file.js";
import { caseSchema } from "../../src/config/schemas.js";
import { toDecimal } from "../../src/ledger/money.js";
import { UsageError } from "../../src/ledger/usage-error.js";
import { aCase } from "../support/cases.js";
import { folderWith, repository } from "../support/cli.js";

const seeded = { seed: 20260420, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

/** The result, or undefined after a clear refusal. Any other error fails the test. */
async function resultOf(read) {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    expect(error.message).not.toMatch(/\[object |Invalid input|Invalid option|is undefined/);
    expect(error.message.length).toBeLessThan(6000);
    return undefined;
  }
}

const pathsOf = (value, path = []) => [
  path,
  ...(value instanceof Object ? Object.keys(value).flatMap((key) => pathsOf(value[key], [...path, key])) : []),
];
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(undefined, "", "__proto__", "constructor", -1, 0, 0.5, 2 ** 53, "2026-02-30", "0000-01-01", "a\0b"),
);

/** A sound document with one of its values replaced or removed. */
const damaged = (sound) =>
  fc.tuple(fc.constantFrom(...pathsOf(sound)), oddValue).map(([path, value]) => {
    const holder = { root: structuredClone(sound) };
    const keys = ["root", ...path];
    keys.slice(0, -1).reduce((inner, key) => inner[key], holder)[keys.at(-1)] = value;
    return JSON.parse(JSON.stringify(holder)).root ?? null;
  });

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

test("any configuration is resolved or clearly refused", async () => {
  const sound = readJsonFile(join(repository, "ledgerdiff.config.json"));
  sound.agents.cancel.chart = { accounts: { Bank: "cash", Revenue: { debit: "unused_time_credit" } } };
  sound.policy = { preset: "stripe", rounding: { cancellation: "up" }, proration: { divisor: 30 } };
  sound.cases = { count: 5, features: ["tax"], prices: [999], currencies: ["USD"], timeZones: ["Asia/Tokyo"] };
  const property = fc.asyncProperty(damaged(sound), async (input) => {
    const config = await resultOf(() => resolveConfig(input, repository));
    for (const { agents, cases } of Object.values(config?.comparisons ?? {})) {
      expect(agents.length >= 2 && agents.every(({ chart }) => chart.accounts.cash) && cases >= 1).toBe(true);
    }
  });
  await fc.assert(property, seeded);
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
    const log = await resultOf(() => parsePolicyFile(input, "policy.json"));
    if (log) expect(new Set(reread(log))).toEqual(new Set(log));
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
    (await resultOf(() => casesIn(path, JSON.stringify(input))))?.forEach(expectSound);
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
    (await resultOf(() => casesIn(path, input)))?.forEach(expectSound);
  });
  await fc.assert(property, seeded);
});
