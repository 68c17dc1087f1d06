import { describe, expect, test } from "vitest";
import { features } from "../../src/cases/features/index.js";
import { following, linesOf, netOf, project, summary } from "../support/run.js";

const forms = { ledger: following, lines: linesOf, net: netOf };
const mixes = [
  ["lines", "lines"],
  ["ledger", "lines"],
  ["lines", "net"],
  ["net", "ledger"],
  ["net", "net"],
];
const SWITCH = { cancelWith: { role: "proration" } };
const run = (first, second, settings = {}) => project(first, second, settings).run();
const agentOf = (report, name) => report.agents.find((agent) => agent.name === name);

/** The agent's answer with this much more for the customer to pay. */
const charging = (agent, extra) => (request) => {
  const [answer, more] = [agent(request), extra(request)];
  if ("net" in answer) return { net: answer.net + more };
  if ("charge" in answer) return { ...answer, charge: answer.charge + more };
  return [...answer, { account: "cash", debit: more }, { account: "deferred_revenue", credit: more }];
};

describe.each([
  ["a cancellation", {}],
  ["a switch", SWITCH],
])("%s beside a switch", (_, roles) => {
  test.each(mixes)("%s and %s pass under one policy", async (one, other) => {
    const report = await run(forms[one](), forms[other](), roles);
    expect([report.verdict, summary(report)]).toEqual(["pass", []]);
  });

  test.each(mixes)("%s and %s raise just the questions on which they differ", async (one, other) => {
    const report = await run(forms[one](), forms[other]({ effectiveDay: "unused", rounding: "down" }), roles);
    expect(summary(report)).toEqual(["question effectiveDay open", "question rounding open"]);
  });

  test.each(mixes)("%s is not blamed when %s overcharges on paid plans with several seats", async (one, other) => {
    const wrong = charging(forms[other](), ({ newPlan }) => (newPlan.unitAmount > 0 && newPlan.seats > 1 ? 500 : 0));
    const { verdict, findings } = await run(forms[one](), wrong, roles);
    expect([verdict, ...new Set(findings.map(({ agent }) => agent))]).toEqual(["fail", "switch"]);
  });

  test("a net that never goes below zero forfeits the excess, and is no matter of timing", async () => {
    const report = await run(netOf(), netOf({}, 0), roles);
    expect(summary(report)).toEqual(["question excessCredit open"]);
    expect(agentOf(report, "switch").policy).toMatchObject({ excessCredit: "forfeited", timing: "now" });
  });

  test.each(["lines", "net"])("%s show that a change starts a new period", async (form) => {
    const report = await run(forms[form](), forms[form]({ newPeriod: "always" }), roles);
    expect(summary(report)).toEqual(["question newPeriod open"]);
  });

  test("a floor on the first agent's net is the same question", async () => {
    expect(summary(await run(netOf({}, 0), netOf(), roles))).toEqual(["question excessCredit open"]);
  });

  test("two floored nets pass", async () => {
    const report = await run(netOf({}, 0), netOf({}, 0), roles);
    expect([report.verdict, summary(report)]).toEqual(["pass", []]);
  });
});

test("nets that never go below zero conform to a ruling that gives them, whichever it is", async () => {
  const waiting = await run(netOf({}, 0), netOf({ timing: "upgrades-now" }), { policy: { timing: "upgrades-now" } });
  const never = { settlement: "none" };
  const uncredited = await run(netOf(never), netOf(never), { policy: never });
  expect([summary(waiting), summary(uncredited)]).toEqual([[], []]);
  const ruled = await run(netOf({}, 0), netOf({}, 0), { policy: { excessCredit: "given", settlement: "balance" } });
  expect(summary(ruled)).toEqual(["violation excessCredit cancel open", "violation excessCredit switch open"]);
});

test("lines whose credit stops at the charge forfeit the excess", async () => {
  const report = await run(linesOf(), linesOf({ excessCredit: "forfeited" }), SWITCH);
  expect(summary(report)).toEqual(["question excessCredit open"]);
});

test.each(["lines", "net"])(
  "%s raise no question of accounts, tax or thresholds, and hold no ledger property",
  async (form) => {
    const books = { settlement: "refund", collection: "receivable", netting: "net", tax: "net" };
    const cases = { features: features.filter((name) => ["tax", "threshold", "unpaidInvoices"].includes(name)) };
    const report = await run(following(books), forms[form](), { ...SWITCH, cases, policy: books });
    expect([report.verdict, summary(report)]).toEqual(["pass", []]);
    const { policy, conformance } = agentOf(report, "switch");
    expect(Object.keys(policy).filter((name) => name in books || name === "threshold")).toEqual([]);
    expect(Object.values(conformance)).not.toContain("conforms");
    const tested = report.properties.filter(({ notTested }) => !notTested.includes("switch"));
    expect(tested.map(({ name }) => name)).toEqual(["whole-amounts", "credit-ceiling"]);
  },
);

test.each(["lines", "net"])("%s break a ruling as a ledger does, and only that one", async (form) => {
  const policy = { effectiveDay: "used", settlement: "refund" };
  const report = await run(forms[form](), forms[form]({ effectiveDay: "unused" }), { policy });
  expect(summary(report)).toEqual(["violation effectiveDay switch open"]);
  expect(agentOf(report, "cancel").conformance.effectiveDay).toBe("conforms");
  expect(agentOf(report, "switch").conformance.settlement).not.toBe("violates");
});

test.each([
  ["a cancellation's net", netOf, {}],
  ["a switch's lines", linesOf, SWITCH],
])("a rule on each amount that a net shares with %s is only noted", async (_, form, roles) => {
  const waived = (request) => {
    const [credit, charge] = Object.values(linesOf()(request)).map((amount) => (amount < 100 ? 0 : amount));
    return { credit, charge };
  };
  const asNet = (request) => ({ net: waived(request).charge - waived(request).credit });
  const { verdict, findings } = await run(form === netOf ? asNet : waived, asNet, roles);
  expect([verdict, ...new Set(findings.map(({ kind }) => kind))]).toEqual(["pass", "shared"]);
});

test("a rule that a cancellation shares with a net doesn't excuse that net's own charges", async () => {
  const fee = (request) => (linesOf()({ ...request, operation: "cancel" }).credit > 5000 ? 100 : 0);
  const shared = charging(netOf(), fee);
  expect(new Set((await run(shared, shared)).findings.map(({ kind }) => kind))).toEqual(new Set(["shared"]));
  const wrong = charging(shared, (request) => (fee(request) && request.newPlan.unitAmount > 0 ? 700 : 0));
  const { verdict, findings } = await run(shared, wrong);
  expect([verdict, findings.some(({ agent }) => agent === "switch")]).toEqual(["fail", true]);
});

describe('compare: "net"', () => {
  const cases = { features: ["seats"], prices: [900, 999, 2900, 4900, 9900, 19900] };
  const settings = { ...SWITCH, compare: "net", cases };
  const posted = ({ credit, charge }) => [
    { account: "unused_time_credit", debit: credit },
    { account: "deferred_revenue", credit: charge },
    {
      account: charge > credit ? "cash" : "customer_balance",
      [charge > credit ? "debit" : "credit"]: Math.abs(charge - credit),
    },
  ];
  const oneLine = (request, least = undefined) => {
    const { net } = netOf({}, least)(request);
    return posted({ credit: Math.max(0, -net), charge: Math.max(0, net) });
  };

  test("one amount due passes beside its equal as two lines", async () => {
    const report = await run((request) => oneLine(request, 0), following({ excessCredit: "forfeited" }), settings);
    expect([report.verdict, summary(report)]).toEqual(["pass", []]);
  });

  test("a change of seats may be one line for the difference", async () => {
    const bySeats = (request) =>
      request.plan.unitAmount === request.newPlan.unitAmount ? oneLine(request) : following()(request);
    const report = await run(bySeats, following(), settings);
    expect([report.verdict, summary(report)]).toEqual(["pass", []]);
  });

  test("two ledgers are still compared on their tax", async () => {
    const report = await run(following(), following({ tax: "none" }), { ...settings, cases: { features: ["tax"] } });
    expect(summary(report)).toEqual(["question tax open"]);
  });
});

test.each(["ledger", "lines", "net"])("a charge of 5.00 for a free plan, as %s, is about that amount", async (form) => {
  const wrong = charging(forms[form](), ({ history, newPlan }) =>
    history.length > 0 && !newPlan.unitAmount ? 500 : 0,
  );
  const report = await run(following(), wrong, {
    ...SWITCH,
    cases: { features: ["history"], prices: [900, 4900] },
  });
  // A ledger that is charged more than it is credited breaks `conservation` too.
  const findings = report.findings.filter(({ property }) => property !== "conservation");
  const gist = findings.map(({ agent, subject, largest, trigger }) => [agent, subject, largest.amount, trigger]);
  expect(gist).toEqual([["switch", "amounts", 500, expect.stringContaining("free")]]);
  expect(findings[0].stake).toMatchObject([{ customerLoses: 500 * findings[0].cases, businessLoses: 0 }]);
});

test.each([
  [{ credit: 29.99 }, "whole-amounts", "did you mean 2999?"],
  [{ net: -0.5 }, "whole-amounts", "Gave a net of -0.5."],
  [{ credit: -100 }, "whole-amounts", "never negative"],
  [{ credit: "100" }, "whole-amounts", "not text"],
  [{ net: "lots" }, "whole-amounts", "not a number"],
  [{ net: 1e300 }, "whole-amounts", "too large"],
  [{ credit: Number.NaN }, "reply", "division by zero"],
  [{ credit: 5, charge: null }, "reply", "a charge of null"],
  [{ net: true }, "reply", "An amount is a number"],
  [{ credit: 100, charge: 30, net: 70 }, "reply", "negative when the customer is owed"],
  [{ credit: 100, entries: [] }, "reply", 'both "entries" and amounts'],
  [{ amount: 100 }, "reply", '"amount" is not read'],
  [{ charge: 0, refund: 100 }, "reply", '"refund" but no "credit"'],
  [{ credit: 0, chrage: 100 }, "reply", '"chrage" but no "charge"'],
  [{}, "reply", "{ credit, charge }"],
])("two agents that both answer %o fail", async (reply, property, words) => {
  const { verdict, findings } = await project(
    () => reply,
    () => reply,
  ).run({ cases: 10 });
  expect(verdict).toBe("fail");
  expect(findings.map((one) => one.property)).toEqual([property, property]);
  expect(findings[0].detail).toContain(words);
});

test("a decimal chart reads amounts in major units, as text or as numbers", async () => {
  const major = (amount, { currencyDecimals }) => (amount / 10 ** currencyDecimals).toFixed(currencyDecimals);
  const chart = { amounts: "decimal" };
  const report = await run(
    (request) => ({ credit: Number(major(linesOf()(request).credit, request)) }),
    (request) => ({ net: major(netOf()(request).net, request) }),
    { cancelWith: { chart }, switchWith: { chart } },
  );
  expect([report.verdict, summary(report)]).toEqual(["pass", []]);
});
