import { describe, expect, test } from "vitest";
import { explainers, remarkOn } from "../../src/diagnosis/explainers/index.js";
import { samplesOf } from "../../src/diagnosis/sources.js";
import { causesIn, diagnosisOf } from "../support/diagnosis.js";
import { except, following } from "../support/run.js";

const sound = following();
const hasHistory = (request) => request.history.length > 0;
const withField = (name) => (request) => sound(request).map((entry) => ({ ...entry, [name(request)]: 1 }));
const timingOut = (when) => except(when, () => ({ outcome: "fault", fault: "timeout", message: "No answer." }));
const writing = (when) => (request) => {
  const kept = { writes: when(request) ? ["access"] : [], expected: {}, state: {} };
  return {
    outcome: "answered",
    entries: sound(request),
    trace: { kept, expected: { movements: [] }, before: { movements: [] }, state: { movements: [] } },
  };
};
const inMajorUnits = (request) =>
  sound(request).map(({ account, debit, credit }) => ({ account, debit: debit / 100, credit: credit / 100 }));
const pricedAs = (price) => (request) => {
  const repriced = (plan) => plan && { ...plan, unitAmount: price(plan.unitAmount) };
  return sound({ ...request, plan: repriced(request.plan), newPlan: repriced(request.newPlan) });
};
const withOneSeat = ({ plan, newPlan, ...request }) =>
  sound({ ...request, plan: { ...plan, seats: 1 }, newPlan: newPlan && { ...newPlan, seats: 1 } });
/** Off by an amount that follows from the case, and from no rule. */
const oddly = (agent) => (request) => {
  const share = 0.5 + ((request.day * 31 + request.cycleDays) % 23) / 100;
  return agent({ ...request, plan: { ...request.plan, unitAmount: Math.floor(request.plan.unitAmount * share) } });
};
const oddlyOff = oddly(sound);
const feeBySeat = (isBySeat) => (request) => {
  const on = (name) => sound(request).find(({ account }) => account === name) ?? { debit: 0, credit: 0 };
  const [due, charge] = [on("unused_time_credit").debit, on("deferred_revenue").credit];
  const seats = isBySeat && request.day % 3 === 0 ? request.plan.seats : 1;
  const credit = seats * Math.round((due / seats) * 0.8);
  return [
    { account: "unused_time_credit", debit: credit },
    { account: "deferred_revenue", credit: charge },
    { account: "cash", debit: Math.max(0, charge - credit) },
    { account: "customer_balance", credit: Math.max(0, credit - charge) },
  ];
};
const changingItsMind = () => {
  let calls = 0;
  return except(() => ++calls % 5 === 0, oddlyOff);
};

const ofSecond = (name) => (diagnosis) => diagnosis.state.analysis.agents[1][name] || false;
async function remark(diagnosis) {
  const [counted] = diagnosis.state.tally.causes.values();
  const cases = samplesOf(diagnosis.state.evidence.run, counted);
  return (await remarkOn(diagnosis, { cause: counted.cause, cases })) ?? "nothing";
}
const says = (text) => expect.stringContaining(text);

// For each explainer: what to read off the diagnosis, and rows of a title, two agents and the right result.
// biome-ignore format: tables, one row a line
const tables = {
  writtenParts: [ofSecond("writes"), [
    ["one write binds the agent", sound, writing((r) => r.day === 9), ["access"]],
    ["no write binds it to nothing", sound, writing(() => false), false],
  ]],
  timeouts: [causesIn, [
    ["an agent that mostly times out is down", sound, timingOut((r) => r.day > 1), []],
    ["one that does so on a few cases hangs", sound, timingOut((r) => r.day === 1), ["violation 1 timeout"]],
  ]],
  fractions: [ofSecond("mostlyFractions"), [
    ["major units are recognised", sound, inMajorUnits, true],
    ["a few fractions are not taken for them", sound, except((r) => r.day === 1, inMajorUnits), false],
  ]],
  fleetingFields: [causesIn, [
    ["names made from the case are one field", sound, withField((r) => r.id), ["unexplained field:*"]],
    ["a steady name is kept", sound, withField(() => "memo"), ["unexplained field:memo"]],
  ]],
  nearMiss: [causesIn, [
    ["rounding down is a question", sound, following({ rounding: "down" }), ["question rounding"]],
    ["an answer that holds on only half the cases is not", sound, except((r) => r.day % 2, following({ effectiveDay: "unused" })), ["unexplained 1 amounts"]],
  ]],
  roughEdits: [ofSecond("roundsEditsOtherwise"), [
    ["a fee that is rounded for each seat", sound, feeBySeat(true), true],
    ["one that is rounded once", sound, feeBySeat(false), false],
  ]],
  disguise: [causesIn, [
    ["an answer that shows on some cases only is a bug", sound, except(hasHistory, following({ creditBasis: "list" })), [says("unexplained 1 amounts")]],
    ["one that shows wherever it can is a question", sound, following({ creditBasis: "list" }), ["question creditBasis"]],
  ]],
  chargePolicy: [(diagnosis) => ofSecond("fit")(diagnosis).ofCharges?.effectiveDay, [
    ["charges show the policy that credits don't", oddlyOff, oddly(following({ effectiveDay: "unused" })), "unused"],
    ["it isn't sought where credits show it", sound, sound, undefined],
  ]],
  houseRule: [causesIn, [
    ["agents that depart together share a rule", except(hasHistory, oddlyOff), except(hasHistory, oddlyOff), ["unexplained shared history"]],
    ["one that departs alone has none", sound, except(hasHistory, oddlyOff), ["unexplained 1 amounts history"]],
  ]],
  unstable: [ofSecond("unstable"), [
    ["an agent that changes its answer is unstable", sound, changingItsMind(), true],
    ["one that is steadily wrong is not", sound, except(hasHistory, oddlyOff), false],
  ]],
  mirroredCharge: [(diagnosis) => causesIn(diagnosis).some((cause) => cause.startsWith("unexplained 1")), [
    ["a rule on prices acts on the charge too", pricedAs((price) => Math.min(price, 20_000)), pricedAs((price) => Math.min(price, 20_000)), false],
    ["a charge that only one agent marks up is its own", sound, (r) => sound({ ...r, newPlan: { ...r.newPlan, unitAmount: r.newPlan.unitAmount * 2 } }), true],
  ]],
  trigger: [causesIn, [
    ["one condition", sound, except((r) => r.currencyDecimals === 0, oddlyOff), ["unexplained 1 amounts decimals"]],
    ["two at once", sound, except((r) => r.discount && r.plan.seats > 1, oddlyOff), ["unexplained 1 amounts severalSeats discount"]],
    ["none", sound, except((r) => r.id.endsWith("a"), oddlyOff), ["unexplained 1 amounts"]],
  ]],
  ignoredFeature: [remark, [
    ["a field that neither agent reads", withOneSeat, withOneSeat, says('without "seats"')],
    ["a rule that reads it", except((r) => r.plan.seats > 1, oddlyOff), except((r) => r.plan.seats > 1, oddlyOff), "nothing"],
  ]],
  memory: [remark, [
    ["a new copy answers otherwise", sound, (r, { afresh }) => (afresh ? sound : except(hasHistory, oddlyOff))(r), says("earlier calls")],
    ["a new copy answers the same", sound, except(hasHistory, oddlyOff), "nothing"],
  ]],
  nearest: [remark, [
    ["an agent with no policy", sound, pricedAs((price) => Math.floor(price ** 0.999)), says("The nearest policy gives")],
    ["an agent that has one", sound, except(hasHistory, oddlyOff), "nothing"],
  ]],
};

test("every explainer has a table", () => {
  expect(Object.keys(tables)).toEqual(Object.keys(explainers));
});

describe.each(Object.entries(tables))("%s", (_, [read, rows]) => {
  test.each(rows)("%s", async (_, first, second, expected) => {
    expect(await read(await diagnosisOf([first, second]))).toEqual(expected);
  });
});
