import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rederived, withDerived } from "../../src/cases/derive.js";
import { defaultFeatures, featureDefinitions, features } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { mirrorOf } from "../../src/cases/mirror.js";
import { neighbours, simplifications } from "../../src/cases/simplify.js";
import { readCases } from "../../src/config/case-file/read.js";
import { aCase } from "../support/cases.js";
import { creditOff, except, following, project, summary } from "../support/run.js";

const both = ["billingAnchors", "invoicedAmounts"];
const derive = (changes) => withDerived(aCase(changes), { features: both });
const period = (start, end, interval = "month") => ({ start: `${start}T00:00:00Z`, end: `${end}T00:00:00Z`, interval });
const earlier = [{ plan: { id: "lite", unitAmount: 100, seats: 1 }, until: "2026-04-11T00:00:00Z" }];

test.each([
  ["2026-04-01", "2026-05-01", "month", "2025-04-01"],
  ["2026-02-28", "2026-03-31", "month", "2025-01-31"],
  ["2026-01-30", "2026-02-28", "month", "2025-01-30"],
  ["2026-02-28", "2026-05-31", "quarter", "2024-08-31"],
  ["2027-02-28", "2028-02-29", "year", "2024-02-29"],
  ["2026-04-06", "2026-04-13", "week", "2025-04-07"],
  ["2026-04-10", "2026-05-01", "month", "2026-05-01"],
])("%s to %s, billed each %s, is anchored on %s", (start, end, interval, anchor) => {
  const { billingAnchor } = derive({ period: period(start, end, interval), effectiveAt: `${start}T00:00:00Z` });
  expect(billingAnchor).toBe(`${anchor}T00:00:00Z`);
});

test.each([
  ["the whole period", {}, 9000, "04-01"],
  ["an earlier change", { history: earlier }, 6000, "04-11"],
  ["a discount and an edit", { history: earlier, billedUnitAmount: 1001, discount: { percent: 25 } }, 501, "04-11"],
  ["seats", { plan: { id: "basic", unitAmount: 9000, seats: 3 }, discount: { amount: 500 } }, 26_500, "04-01"],
  ["a trial", { history: earlier, trialEndsAt: "2026-04-26T00:00:00Z" }, 1500, "04-26"],
  ["a trial of the whole period", { trialEndsAt: "2026-05-01T00:00:00Z" }, 0, "04-01"],
])("what was invoiced follows from %s", (_, changes, amount, from) => {
  expect(derive(changes).invoiced).toEqual({ amount, from: `2026-${from}T00:00:00Z`, to: "2026-05-01T00:00:00Z" });
});

const isSound = (subject) =>
  both.every((name) => {
    const { field, derive, problem } = featureDefinitions[name];
    return !problem(subject) && JSON.stringify(subject[field]) === JSON.stringify(derive(subject));
  }) &&
  subject.billingAnchor <= subject.period.start &&
  (subject.priorCredit ?? 0) <= subject.invoiced.amount;

test("every generated, simplified and mirrored case has both, in line with the rest of it", () => {
  const settings = { features };
  const cases = Array.from({ length: 3000 }, (_, index) => caseAt(settings, 3, index));
  const made = cases
    .slice(0, 300)
    .flatMap((one) => [mirrorOf(one), ...[neighbours, ...simplifications].flatMap((vary) => vary(one, settings))]);
  expect([...cases, ...made].find((one) => !isSound(one))).toBeUndefined();
});

test("turning them on changes nothing else in a case", () => {
  for (let index = 0; index < 200; index++) {
    const { billingAnchor, invoiced, ...rest } = caseAt({ features: [...defaultFeatures, ...both] }, 3, index);
    expect(JSON.stringify(rest)).toBe(JSON.stringify(caseAt({ features: defaultFeatures }, 3, index)));
  }
});

test("every request of a run has both: probes, shrinking, and the cases of findings from before", async () => {
  const requests = [];
  const faulty = except(({ plan }) => plan.seats > 1, creditOff(7), { rounding: "half-even" });
  const { config, run } = project((request) => requests.push(request) && faulty(request), following());
  await run();
  requests.length = 0;
  const [comparison] = Object.values(config.comparisons);
  comparison.settings = { features: [...defaultFeatures, ...both] };
  const { extraCalls } = await run();
  expect(Math.min(extraCalls.regression, extraCalls.probes)).toBeGreaterThan(0);
  expect(requests.find((one) => !one.invoiced || !isSound(one))).toBeUndefined();
});

describe("code that reads the invoice", () => {
  const seconds = (from, to) => BigInt((Date.parse(to) - Date.parse(from)) / 1000);
  const part = (amount, left, of) => Number((2n * BigInt(amount) * left + of) / (2n * of));
  const post = (credit) => [
    { account: "unused_time_credit", debit: credit, credit: 0 },
    { account: "customer_balance", debit: 0, credit },
  ];
  const cases = { features: ["seats", "history", "anchorTimes", "invoicedAmounts"] };
  const daily = ({ plan, cycleDays, day }) =>
    part(plan.unitAmount * plan.seats, BigInt(cycleDays - day + 1), BigInt(cycleDays));

  test("raises creditBasis where it credits the unused share of it", async () => {
    const cancel = ({ invoiced: { amount, from, to }, effectiveAt }) =>
      post(part(amount, seconds(effectiveAt, to), seconds(from, to)));
    const report = await project(cancel, following({ timeUnit: "second" }), { cases }).run();
    expect(summary(report)).toEqual(["question creditBasis open"]);
    expect(report.findings[0].answers.cancel).toBe("invoiced");
  });

  test("raises cap where it only caps by it", async () => {
    const cancel = (request) => post(Math.min(daily(request), request.invoiced.amount));
    const report = await project(cancel, following({ effectiveDay: "unused" }), { cases }).run();
    expect(summary(report)).toEqual(["question cap open"]);
    expect(report.findings[0].answers.cancel).toBe("invoiced");
  });

  test("is not excused where it prorates a prorated invoice over the whole period", async () => {
    const cancel = ({ invoiced, period, effectiveAt }) =>
      post(part(invoiced.amount, seconds(effectiveAt, period.end), seconds(period.start, period.end)));
    const report = await project(cancel, following({ timeUnit: "second" }), { cases }).run();
    expect(summary(report)).toEqual(["unexplained only when the plan changed earlier in the period cancel open"]);
  });

  test.each([{ creditBasis: "invoiced" }, { cap: "invoiced", effectiveDay: "unused" }])(
    "is named among all the other features: %o",
    async (policy) => {
      const peer = following({ effectiveDay: policy.effectiveDay ?? "used" });
      const report = await project(following(policy), peer, { cases: { features } }).run();
      expect(summary(report)).toEqual([`question ${Object.keys(policy)[0]} open`]);
    },
  );
});

describe("a cases file", () => {
  const fileOf = (name, text) => {
    const path = join(mkdtempSync(join(tmpdir(), "ledgerdiff-")), name);
    writeFileSync(path, text);
    return path;
  };
  const csv = (...rows) =>
    fileOf(
      "cases.csv",
      ["start,end,price,billing anchor,invoiced amount,invoiced from,invoiced to", ...rows].join("\n"),
    );
  async function read(path) {
    const cases = [];
    for await (const one of readCases(path, {}, 1)) cases.push(one);
    return cases;
  }

  test("gives its own values, and no change is put before the invoice", async () => {
    const cases = await read(csv("2026-04-01,2026-05-01,90.00,2024-06-01,41.50,2026-04-16,"));
    expect(cases[0]).toMatchObject({
      billingAnchor: "2024-06-01T00:00:00Z",
      invoiced: { amount: 4150, from: "2026-04-16T00:00:00Z", to: "2026-05-01T00:00:00Z" },
    });
    expect(Math.min(...cases.map(({ day }) => day))).toBe(16);
  });

  test.each([
    ["2024-06-15,,,", "neither the period's start nor its end"],
    [",41.50,2026-03-16,", "It must begin in the period"],
    [",41.50,,2026-04-20", "It must run to the period's end"],
    [",,2026-04-16,", "amount"],
  ])("is refused for %s", async (cells, message) => {
    await expect(read(csv(`2026-04-01,2026-05-01,90.00,${cells}`))).rejects.toThrow(message);
  });

  test("has them added to the rows that lack them", async () => {
    const { invoiced, ...own } = derive({});
    const lines = [{ ...own, id: "a", invoiced: { amount: 12_345 } }, aCase({ id: "b" })];
    const asked = {};
    const cancel = (request) => {
      asked[request.id] = request.invoiced.amount;
      return following({ creditBasis: "invoiced" })(request);
    };
    const casesFile = fileOf("cases.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
    const report = await project(cancel, following({ creditBasis: "invoiced" })).run({ casesFile, cases: undefined });
    expect(asked).toMatchObject({ a: 12_345, b: 9000 });
    expect(summary(report)).toEqual([]);
  });

  test("keeps its own value until what that depends on changes", () => {
    const own = { ...derive({}), invoiced: { ...derive({}).invoiced, amount: 8888 } };
    expect(rederived({ ...own, effectiveAt: "2026-04-02T00:00:00Z" }, own).invoiced.amount).toBe(8888);
    expect(rederived({ ...own, discount: { percent: 50 } }, own).invoiced.amount).toBe(4500);
  });
});
