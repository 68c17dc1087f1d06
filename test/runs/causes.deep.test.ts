import { describe, expect, test } from "vitest";
import { features } from "../../src/cases/features/index.js";
import { explainAgent } from "../../src/runs/one-off/explain.js";
import { creditOff, except, following, project, summary } from "../support/run.js";

const right = following();
const unused = { effectiveDay: "unused" };
const holdsLeapDay = ({ period }) =>
  [2024, 2028].some((year) => period.start < `${year}-03-01` && period.end > `${year}-02-29T12`);
const inUtc = { cases: { features: ["seats", "history", "currencies", "discounts"] } };
const post = (credit) => [
  { account: "unused_time_credit", debit: credit, credit: 0 },
  { account: "customer_balance", debit: 0, credit },
];
const noDiscounts = { cases: { features: ["seats", "timeZones"] } };
const inFloats = ({ plan, cycleDays, day }) =>
  post(Math.round(((plan.unitAmount * plan.seats) / cycleDays) * (cycleDays - day)));

describe("questions", () => {
  test("agents that differ in three ways give three questions, with each agent's answer", async () => {
    const report = await project(following({ ...unused, rounding: "half-even", creditBasis: "list" }), right).run();
    expect(report.findings.map(({ dimension, answers }) => [dimension, answers])).toEqual([
      ["effectiveDay", { cancel: "unused", switch: "used" }],
      ["creditBasis", { cancel: "list", switch: "paid" }],
      ["rounding", { cancel: "half-even", switch: "half-up" }],
    ]);
    expect(report.findings[0].example.arithmetic.cancel).toContain("Credit: $90.00 × 11 ÷ 30 = $33.00");
  });

  test.each([
    ["timeUnit", "hour"],
    ["timeUnit", "24-hours"],
    ["timeUnit", "24-hours-since"],
    ["timeUnit", "nearest-day"],
    ["timeZone", "utc"],
    ["divisor", "30/360"],
    ["roundAt", "seat"],
    ["discountRounding", "price"],
    ["settlement", "refund"],
    ["settlement", "deferred-revenue"],
    ["settlement", "none"],
    ["roundTo", "major"],
    ["unpaidInvoice", "no-credit"],
    ["tax", "none"],
    ["trial", "prorated"],
    ["priorCredits", "cap"],
    ["threshold", "none"],
    ["creditBasis", "current"],
  ])("a cancellation agent with %s set to %s raises that question alone", async (dimension, value) => {
    const { findings } = await project(following({ [dimension]: value }), right, { cases: { features } }).run({
      cases: 600,
    });
    const named = findings.filter(({ property }) => property !== "credit-ceiling");
    expect(named.map((finding) => [finding.dimension, finding.answers?.cancel])).toEqual([[dimension, value]]);
  });

  test.each([
    ["rounding", "half-floor"],
    ["rounding", "half-ceiling"],
    ["roundAt", "net"],
    ["intervalChange", "keep-day"],
    ["collection", "receivable"],
    ["netting", "gross"],
    ["openInvoice", "offset"],
    ["timing", "upgrades-now"],
    ["excessCredit", "forfeited"],
  ])("between two proration agents, %s set to %s raises that question alone", async (dimension, value) => {
    const settings = { cases: { features }, cancelWith: { role: "proration" } };
    const { findings } = await project(following({ [dimension]: value }), right, settings).run({ cases: 600 });
    expect(findings.map((finding) => [finding.dimension, finding.answers?.cancel])).toEqual([[dimension, value]]);
  });

  test.each([
    ["half-up", "half-floor"],
    ["half-down", "half-ceiling"],
  ])("a cancellation agent that rounds %s agrees with %s, and meets that ruling", async (own, rounding) => {
    for (const policy of [{}, { rounding }]) {
      const agents = project(following({ rounding: own }), following({ rounding }), { policy });
      expect(summary(await agents.run())).toEqual([]);
    }
  });

  test("a charge's half that goes up breaks a ruling of half-floor, even where no case of the run has one", async () => {
    const report = await project(right, right, { policy: { rounding: "half-floor" } }).run({ cases: 3 });
    expect(summary(report)).toEqual(["violation rounding switch open"]);
  });

  test("a dimension that makes no difference is not asked about", async () => {
    const seconds = following({ timeUnit: "second", effectiveDay: "unused", timeZone: "utc", roundAt: "net" });
    expect(summary(await project(seconds, right).run())).toEqual(["question timeUnit open"]);
  });

  test("the money at stake is the sum of what the one answer changes, by currency and by who loses", async () => {
    const { findings, totals } = await project(following(unused), right, {
      cases: { features: [], prices: [700], intervals: ["week"] },
    }).run();
    expect(totals.mismatched).toBe(300);
    expect(findings[0].stake).toEqual([{ currency: "USD", decimals: 2, customerLoses: 0, businessLoses: 300 * 100 }]);
  });

  test("a run of three cases still names every difference, by asking", async () => {
    const report = await project(following({ ...unused, timeZone: "utc" }), right).run({ cases: 3 });
    expect(summary(report)).toEqual(["question effectiveDay open", "question timeZone open"]);
    expect(report.totals.cases).toBe(3);
  });

  test("an answer that the agents can't be asked for is undetermined, never guessed", async () => {
    const budget = { callsMax: 2 };
    const { findings } = await project(following(unused), right).run({ cases: 1, budget });
    expect(findings.flatMap(({ answers }) => Object.values(answers))).toContain("undetermined");
  });
});

describe("what no policy explains", () => {
  const leapBug = except(
    holdsLeapDay,
    (request) =>
      following(unused)({
        ...request,
        plan: { ...request.plan, unitAmount: Math.floor((request.plan.unitAmount * 9) / 10) },
      }),
    unused,
  );

  test("a rare bug beneath a common difference has its own finding, trigger and neighbour", async () => {
    const report = await project(leapBug, right, inUtc).run();
    expect(summary(report)).toEqual([
      "question effectiveDay open",
      "unexplained only when the period holds 29 February cancel open",
    ]);
    const { example, nearest } = report.findings[1];
    expect(example.case).toMatchObject({ plan: { unitAmount: 9000, seats: 1 }, history: [], cycleDays: 29 });
    expect(holdsLeapDay(nearest.case)).toBe(false);
  });

  test("ids hold across seeds", async () => {
    const ids = async (seed) => (await project(leapBug, right, inUtc).run({ seed })).findings.map(({ id }) => id);
    expect(await ids(2)).toEqual(await ids(3));
  });

  test("two bugs in one agent are two findings", async () => {
    const twoBugs = except(({ currencyDecimals }) => currencyDecimals === 3, creditOff(9), {});
    const report = await project(
      (request) => (request.day === 2 ? creditOff(5)(request) : twoBugs(request)),
      right,
    ).run({ cases: 1000 });
    expect(
      report.findings
        .filter(({ kind }) => kind === "unexplained")
        .map(({ asIf, trigger }) => `${asIf}, ${trigger}`)
        .sort(),
    ).toEqual([
      "the credit is 5 minor units more, only when the change falls on day 2 of the period",
      "the credit is 9 minor units more, only when the currency has 3 decimal places, and not always then",
    ]);
  });

  test("a fault that is another answer to one question says so", async () => {
    const { findings } = await project(except(holdsLeapDay, following(unused)), right, inUtc).run();
    expect(findings.map(({ asIf }) => asIf).join()).toContain(
      'the credit is as if it answered "Does the day of the change count as used?" with "no, so it earns a credit"',
    );
  });

  test("a free plan that is charged at the old price doesn't make faults of the right charges", async () => {
    const falsy = ({ newPlan, ...request }) =>
      right({ ...request, newPlan: newPlan.unitAmount ? newPlan : request.plan });
    const { findings } = await project(right, falsy).run();
    expect(findings.map(({ example }) => example.case.newPlan.unitAmount)).toEqual([0]);
  });

  test("a bug that needs three things at once is given all three, on every seed", async () => {
    const needsThree = ({ plan, discount, history }) => plan.seats > 1 && discount?.percent && history.length > 0;
    for (const seed of [1, 2, 3]) {
      const { findings } = await project(except(needsThree, creditOff(9)), right).run({ seed });
      expect(findings.filter(({ kind }) => kind === "unexplained").map(({ trigger }) => trigger)).toEqual([
        "only when the plan has more than one seat and the discount is a percentage and the plan changed earlier in the period",
      ]);
    }
  });

  test("an agent that ignores the threshold has a question and a violation, and nothing unexplained", async () => {
    const ignoring = ({ threshold, ...request }) => right(request);
    const report = await project(ignoring, right, { cases: { features: ["threshold"] } }).run();
    expect(summary(report)).toEqual(["question threshold open", "violation carry cancel open"]);
  });

  test("an answer that an agent gives on some cases only is no question", async () => {
    const report = await project(
      except(({ plan }) => plan.seats >= 10, right, unused),
      right,
    ).run();
    expect(summary(report)).toEqual(["unexplained only when the plan has at most 9 seats cancel open"]);
  });

  test("a charge that leaves the policy of the agent's credits is found beside a cancellation", async () => {
    const ignoresSeats = (request) => right({ ...request, newPlan: { ...request.newPlan, seats: 1 } });
    expect(summary(await project(right, ignoresSeats).run())).toEqual([
      "unexplained only when the new plan has more than one seat switch open",
    ]);
  });

  test("an upgrade that is charged in full, with the credit never applied, is not taken for another layout", async () => {
    const unapplied = (request) => {
      const entries = right(request);
      const credit = entries.find(({ account }) => account === "unused_time_credit")?.debit ?? 0;
      const extra = [
        { account: "cash", debit: credit, credit: 0 },
        { account: "deferred_revenue", debit: 0, credit },
      ];
      return request.newPlan.unitAmount > 0 ? [...entries, ...extra] : entries;
    };
    expect(summary(await project(right, unapplied).run())).toEqual([
      "unexplained only when the new plan is not free switch open",
    ]);
  });

  const cut = (request) => {
    const less = (plan) => plan && { ...plan, unitAmount: Math.floor(plan.unitAmount * 0.93) };
    return right({ ...request, plan: less(request.plan), newPlan: less(request.newPlan) });
  };

  test("a house rule that both agents share is noted, and fails nothing", async () => {
    const report = await project(cut, cut).run();
    expect([report.verdict, ...report.findings.map(({ kind, status }) => `${kind} ${status}`)]).toEqual([
      "pass",
      "shared noted",
    ]);
  });

  test("a house rule doesn't excuse a plan that is never charged for", async () => {
    const neverCharges = ({ newPlan, ...request }) => cut({ ...request, operation: "cancel" });
    expect(summary(await project(cut, neverCharges).run())).toContain(
      "unexplained only when the new plan is not free switch open",
    );
  });

  test("a bug that both agents share is noted with its trigger", async () => {
    const shared = except(holdsLeapDay, following({ settlement: "none" }));
    const report = await project(shared, shared, inUtc).run();
    expect([report.verdict, ...summary(report)]).toEqual([
      "pass",
      "shared only when the period holds 29 February noted",
    ]);
  });

  test("agents that both ignore a field are told which feature to turn off", async () => {
    const oneSeat = (request) =>
      right({
        ...request,
        plan: { ...request.plan, seats: 1 },
        newPlan: request.newPlan && { ...request.newPlan, seats: 1 },
      });
    const { findings } = await project(oneSeat, oneSeat).run();
    expect(findings).toMatchObject([{ kind: "shared", detail: expect.stringContaining('without "seats"') }]);
  });

  test("an agent that slips at random on 15% of calls keeps its policy and is called unstable", async () => {
    let calls = 0;
    const report = await project(
      except(() => ++calls % 7 === 0, creditOff(11, unused), unused),
      right,
      { cases: { features: [] } },
    ).run();
    expect(summary(report).filter((line) => !line.includes("credit-ceiling"))).toEqual([
      "question effectiveDay open",
      "unstable cancel open",
    ]);
  });
});

describe("floating point", () => {
  test("is one finding, and not a question of rounding", async () => {
    expect(summary(await project(inFloats, right, noDiscounts).run({ cases: 2000 }))).toEqual([
      "violation floating-point cancel open",
    ]);
  });

  test("is not blamed for halves that go to the even number after a discount that goes up", async () => {
    const discount = { discountRounding: "price", earlyRounding: "half-up" };
    for (const seed of [1, 2, 3, 4]) {
      const report = await project(following({ ...discount, rounding: "half-even" }), following(discount)).run({
        seed,
      });
      expect(summary(report)).toEqual(["question rounding open"]);
    }
  });

  test("is no finding when both agents do the same, until rounding is ruled on", async () => {
    const settings = { ...noDiscounts, switchWith: { role: "cancellation" } };
    expect((await project(inFloats, inFloats, settings).run({ cases: 2000 })).verdict).toBe("pass");
    const ruled = await project(inFloats, inFloats, { ...settings, policy: { rounding: "half-up" } }).run({
      cases: 2000,
    });
    expect(summary(ruled)).toEqual(["violation floating-point cancel open", "violation floating-point switch open"]);
  });
});

test("explain gives an agent's policy, and when it leaves it", async () => {
  const policy = { timeUnit: "second", rounding: "down" };
  const { config } = project(
    except(({ day }) => day === 2, creditOff(3, policy), policy),
    right,
  );
  const explanation = await explainAgent(config, "cancel");
  expect(explanation.policy).toMatchObject({ ...policy, divisor: "actual", settlement: "balance" });
  expect(explanation.policy).not.toHaveProperty("effectiveDay");
  expect(explanation.exceptions).toEqual(["only when the change falls on day 2 of the period"]);
});
