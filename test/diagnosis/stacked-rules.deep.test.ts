import { describe, expect, test } from "vitest";
import { explainAgent } from "../../src/runs/one-off/explain.js";
import { netOf, project } from "../support/run.js";

// Agents with several habits at once, as real billing code has. They do their own arithmetic, in UTC.

const DAY = 86_400;
const MONTHS = { month: 1, quarter: 3, "half-year": 6, year: 12 };
const seconds = (instant) => Date.parse(instant) / 1000;
const total = (plan) => plan.unitAmount * plan.seats;
const part = (amount, left, of) => Number((2n * BigInt(amount) * BigInt(left) + BigInt(of)) / (2n * BigInt(of)));
const daysLeft = ({ cycleDays, day }) => cycleDays - day;

/** As `setUTCMonth` does it, so that a month before 31 March is 3 March. */
function shifted(instant, interval, times) {
  const date = new Date(instant * 1000);
  if (interval === "week") return instant + times * 7 * DAY;
  return date.setUTCMonth(date.getUTCMonth() + times * MONTHS[interval]) / 1000;
}

function intervalDays({ period }, interval) {
  const start = seconds(period.start);
  const end = shifted(start, interval, 1);
  const spilt = new Date(end * 1000).getUTCDate();
  const overflows = interval !== "week" && spilt !== new Date(start * 1000).getUTCDate();
  return (end - start) / DAY - (overflows ? spilt : 0);
}

const cancelling = (agent, features, policy = {}) =>
  project(agent, netOf(policy), { switchWith: { role: "cancellation" }, cases: { features } });
const changing = (agent, features, policy = {}) =>
  project(agent, netOf(policy), { cancelWith: { role: "proration" }, cases: { features } });

async function findingsOf(agents, cases = 600) {
  const { findings } = await agents.run({ cases });
  return findings.filter(({ property }) => property !== "credit-ceiling");
}
const nameOf = ({ dimension, answers, asIf, trigger }) =>
  dimension ? `${dimension}: ${answers.cancel}` : (asIf ?? `unexplained ${trigger}`);

describe("several habits in one agent", () => {
  test("a day's end, a list price and an overflowing month are each named", async () => {
    const agent = ({ plan, period, effectiveAt }) => {
      const end = Math.floor(seconds(period.end) / DAY) * DAY + DAY - 1;
      const length = end - shifted(end, period.interval, -1);
      return { net: -part(total(plan), Math.min(length, end - seconds(effectiveAt)), length) };
    };
    const names = (await findingsOf(cancelling(agent, ["anchorTimes", "discounts"], { timeUnit: "second" }))).map(
      nameOf,
    );
    expect(names).toEqual([
      "creditBasis: list",
      "the credit is as if the period, as long as before, ended at 23:59:59 on the date of its end",
      expect.stringMatching(/counted back from the period's end, where a date that a month lacks runs into the next/),
    ]);
  });

  test("floating point is named only where no unknown rule is a unit off too", async () => {
    const floating = (request) => -Math.round((total(request.plan) / request.cycleDays) * daysLeft(request));
    const notesOf = async (extra) => {
      const agent = (request) => ({ net: floating(request) - (request.discount ? extra(request) : 0) });
      const settings = { switchWith: { role: "cancellation" }, cases: { features: ["discounts"] } };
      const { notes } = await project(agent, (request) => ({ net: floating(request) }), settings).run({ cases: 600 });
      return notes.filter((note) => note.includes("as floating-point code is")).length;
    };
    expect(await notesOf(() => 0)).toBe(2);
    expect(await notesOf(({ day, plan }) => 1 + ((day * 7 + plan.unitAmount) % 9))).toBe(1);
  });

  test("an unknown rule on most cases leaves the questions that the plainest ones show", async () => {
    const agent = (request) => {
      const { plan, period, cycleDays } = request;
      const credit = part(total(plan), daysLeft(request) + 1, cycleDays);
      const isPlain = period.interval === "month" && plan.seats === 1 && period.start.endsWith("00:00:00Z");
      return { net: -(isPlain ? credit : Math.floor(credit - Math.sqrt(credit) * 0.7)) };
    };
    const names = (await findingsOf(cancelling(agent, ["seats", "anchorTimes", "discounts"]))).map(nameOf);
    expect(names.filter((name) => !name.startsWith("unexplained")).sort()).toEqual([
      "creditBasis: list",
      "effectiveDay: unused",
    ]);
  });

  test("where no case follows a policy, the nearest is given with how near it is", async () => {
    const agent = (request) => {
      const share = daysLeft(request) / request.cycleDays;
      return { net: -Math.round(total(request.plan) * share ** 1.05) };
    };
    const agents = cancelling(agent, ["discounts"]);
    const { roughly } = await explainAgent(agents.config, "cancel");
    const said = Object.fromEntries(roughly.map(({ dimension, value }) => [dimension, value]));
    expect(said).toMatchObject({ creditBasis: "list", timing: "now" });
    expect(said).not.toHaveProperty("timeUnit");
    const [finding, ...others] = await findingsOf(agents);
    expect(others).toEqual([]);
    expect(finding.title).toMatch(/follows no known policy/);
    expect(finding.detail).toMatch(/nine in ten to within [12](\.\d)?% of the price\./);
    expect(finding.detail.match(/\(\w+: [\w-]+\)/g)).toEqual(["(creditBasis: list)"]);
  });
});

describe("changes of interval", () => {
  const byDailyRates = (request) => {
    const { plan, newPlan, cycleDays } = request;
    const days = newPlan.interval ? intervalDays(request, newPlan.interval) : cycleDays;
    return { net: part(total(newPlan), daysLeft(request), days) - part(total(plan), daysLeft(request), cycleDays) };
  };

  test("the old period's days at each plan's daily rate are one answer", async () => {
    expect((await findingsOf(changing(byDailyRates, ["intervalChanges"]))).map(nameOf)).toEqual([
      "intervalChange: daily-rate",
    ]);
  });

  test("an upgrade that is judged by the price of a day is told from one by the year", async () => {
    const listed = { week: 7, month: 30, quarter: 90, "half-year": 180, year: 365 };
    const agent = (request) => {
      const { plan, newPlan, period } = request;
      const isCheaper =
        total(newPlan) * listed[period.interval] < total(plan) * listed[newPlan.interval ?? period.interval];
      return isCheaper ? { net: 0 } : netOf()(request);
    };
    const prices = [1200, 3600, 14_400, 5000];
    const agents = project(agent, netOf({ timing: "upgrades-now", dearerPlan: "by-year" }), {
      cancelWith: { role: "proration" },
      cases: { features: ["intervalChanges"], prices },
    });
    expect((await findingsOf(agents)).map(nameOf)).toEqual(["dearerPlan: by-30-days"]);
  });

  /** It counts blocks of 24 hours, and has a rule of its own for another interval, which is sometimes nothing. */
  const oddOnIntervals = (request) => {
    const { net } = netOf({ timing: "upgrades-now", dearerPlan: "by-year", timeUnit: "24-hours" })(request);
    return { net: request.newPlan.interval && net !== 0 ? Math.max(0, Math.round(net * 1.2 + Math.cbrt(net))) : net };
  };
  const waiting = { timing: "upgrades-now", dearerPlan: "by-year" };

  test("an unknown rule for them neither raises a false question nor hides a true one", async () => {
    const findings = await findingsOf(changing(oddOnIntervals, ["intervalChanges", "anchorTimes"], waiting), 1000);
    expect(findings.filter(({ dimension }) => dimension).map(nameOf)).toEqual(["timeUnit: 24-hours"]);
  });

  test("an answer that is too often missed to be asked about is not reported as the peer's", async () => {
    const daily = netOf({ intervalChange: "daily-rate" });
    const agent = (request) => {
      const { net } = daily(request);
      return { net: request.newPlan.interval && request.day % 2 ? Math.round(net * 1.02 + Math.cbrt(net)) : net };
    };
    const { agents, findings } = await changing(agent, ["intervalChanges"]).run({ cases: 600 });
    expect(findings.filter(({ dimension }) => dimension)).toEqual([]);
    expect(agents.map(({ policy }) => policy.intervalChange)).toEqual(["undetermined", "restart"]);
  });

  test("nor does explain state an answer that only comes nearest to it", async () => {
    const { config } = changing(oddOnIntervals, ["intervalChanges", "anchorTimes"]);
    const { answers, nearest = answers } = await explainAgent(config, "cancel");
    const said = Object.fromEntries(nearest.map(({ dimension, value }) => [dimension, value]));
    expect(said).toMatchObject({ timeUnit: "24-hours", intervalChange: "undetermined" });
    expect(said.excessCredit).not.toBe("forfeited");
  });
});

describe("a question beside a downgrade that waits", () => {
  const policy = { timing: "upgrades-now", dearerPlan: "by-year", effectiveDay: "unused" };

  test("counts only the cases that don't wait, and has one of them for its example", async () => {
    const upgrades = new Set();
    const agent = (request) => {
      if (total(request.newPlan) > total(request.plan)) upgrades.add(request.id);
      return netOf(policy)(request);
    };
    const findings = await findingsOf(changing(agent, []), 300);
    const { cases, example } = findings.find(({ dimension }) => dimension === "effectiveDay");
    expect(cases).toBeGreaterThan(upgrades.size / 2);
    expect(cases).toBeLessThanOrEqual(upgrades.size);
    expect(example.apart).toBeUndefined();
    expect(example.amounts.cancel.net).toBeGreaterThan(0);
  });

  test("a net's half that goes up is not said to go down, as the credit's half inside it does", async () => {
    const agent = (request) => {
      const { plan, newPlan, cycleDays } = request;
      const [left, difference] = [daysLeft(request), total(newPlan) - total(plan)];
      if (difference < 0) return { net: 0 };
      const owed = newPlan.interval ? total(newPlan) * cycleDays - total(plan) * left : difference * left;
      return { net: part(owed, 1, cycleDays) };
    };
    const { policy: found } = await explainAgent(changing(agent, ["intervalChanges"]).config, "cancel");
    expect(found).toMatchObject({ roundAt: "net", rounding: "half-ceiling" });
  });

  test("an answer that acts only through the waiting is given with it, by a run and by explain", async () => {
    const agents = changing(netOf(policy), ["intervalChanges"]);
    const related = (await findingsOf(agents, 300)).map(({ dimension, related }) => [dimension, related]);
    expect(Object.fromEntries(related)).toEqual({
      timing: [{ agent: "cancel", dimension: "dearerPlan", value: "by-year" }],
      effectiveDay: undefined,
    });
    const { against } = await explainAgent(agents.config, "cancel", { against: "braintree" });
    expect(against.differences.find(({ dimension }) => dimension === "timing").related).toEqual([
      { dimension: "dearerPlan", value: "by-year" },
    ]);
  });
});
