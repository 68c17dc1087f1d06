import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { compare } from "../../src/library/project.js";
import { createRun } from "../../src/runs/create-run.js";
import { executeRun } from "../../src/runs/execute.js";
import { mismatches } from "../../src/store/schema.js";
import { creditOff, except, following, project, summary } from "../support/run.js";

const right = following();
const unused = following({ effectiveDay: "unused" });
const refusing = (kind) => () => ({ error: { kind, message: "Not now." } });
const onWeeks = ({ period }) => period.interval === "week";
const never = () => new Promise(() => {});

test("two agents that return nothing are inconclusive", async () => {
  const report = await project(
    () => [],
    () => [],
  ).run();
  expect(report).toMatchObject({
    verdict: "inconclusive",
    findings: [],
    reasons: [expect.stringMatching(/No agent issued a credit.*Nothing was posted at all/)],
  });
});

test("a throw is a finding, shrunk like any other, and the run goes on", async () => {
  const crashing = except(
    ({ plan }) => plan.seats > 1,
    () => JSON.parse("{"),
  );
  const { findings, totals } = await project(crashing, right).run();
  expect(totals).toMatchObject({ cases: 300, mismatched: findings[0].cases });
  expect(findings).toMatchObject([
    {
      property: "crash",
      agent: "cancel",
      trigger: "only when the plan has more than one seat",
      example: { case: { plan: { seats: 2 } } },
    },
  ]);
});

test("of several trials, a finding's example is one that shows it", async () => {
  let calls = 0;
  const report = await project((request) => {
    if (request.day === 2 && ++calls % 3 === 0) throw new Error("no such rate");
    return creditOff(request.day === 2 ? 5 : 0)(request);
  }, following()).run({ trials: 3 });
  const crash = report.findings.find(({ property }) => property === "crash");
  expect(crash.example.observations.cancel).toMatchObject({ outcome: "fault", message: "Error: no such rate" });
});

test("an outage is errored, never a match or a wrong answer, and passes only within erroredMax", async () => {
  const flaky = except(({ cycleDays }) => cycleDays === 366, refusing("unavailable"));
  const report = await project(flaky, right).run({ cases: 60 });
  expect(report).toMatchObject({ verdict: "inconclusive", findings: [] });
  expect(report.totals.errored).toBeGreaterThan(0);
  expect((await project(flaky, right, { erroredMax: report.totals.errored }).run({ cases: 60 })).verdict).toBe("pass");
});

test("an outage is retried as the same attempt", async () => {
  const seen = new Set();
  const once = (request, { attemptId }) =>
    seen.size < seen.add(attemptId).size && onWeeks(request) ? refusing("unavailable")() : right(request);
  expect((await project(once, right).run({ cases: 60 })).totals).toMatchObject({ matched: 60, errored: 0 });
});

test("a failing finding fails the run even though other cases errored", async () => {
  const report = await project(except(onWeeks, refusing("unavailable"), { effectiveDay: "unused" }), right).run({
    cases: 60,
  });
  expect(report.verdict).toBe("fail");
  expect(report.totals.errored).toBeGreaterThan(0);
});

test("a few unsupported cases are skipped and counted, and most make the run inconclusive", async () => {
  const few = await project(except(onWeeks, refusing("unsupported")), right).run();
  expect(few).toMatchObject({
    verdict: "pass",
    agents: [{ problems: [{ outcome: "skipped", count: few.totals.skipped }] }, {}],
  });
  expect(
    (
      await project(
        except((request) => !onWeeks(request), refusing("unsupported")),
        right,
      ).run()
    ).verdict,
  ).toBe("inconclusive");
});

test("a third agent that skips most cases doesn't pass on the strength of the other two", async () => {
  const agent = (answer) => ({ role: "proration", function: answer });
  const report = await compare({
    agents: { a: agent(right), b: agent(right), c: agent(refusing("unsupported")) },
    cases: 50,
  });
  expect(report).toMatchObject({ verdict: "inconclusive", reasons: ['"c" skipped most cases as unsupported.'] });
});

test("an agent that answers nothing at all stops the run early", async () => {
  const { verdict, totals, reasons } = await project(refusing("unavailable"), right).run({ cases: 100_000 });
  expect(verdict).toBe("inconclusive");
  expect(totals.cases).toBeLessThan(5000);
  expect(reasons[0]).toContain("Not now.");
});

test("a timeout that repeats on a few cases is a finding, and on most is an outage", async () => {
  const quick = { cancelWith: { timeoutMs: 30 } };
  const few = await project(
    except(({ cycleDays }) => cycleDays === 366, never),
    right,
    quick,
  ).run({ cases: 60 });
  expect(summary(few)).toEqual(["violation timeout cancel open"]);
  const most = await project(
    except(({ day }) => day % 5 > 0, never),
    right,
    quick,
  ).run({ cases: 1000 });
  expect(most).toMatchObject({ verdict: "inconclusive", findings: [] });
});

test("concurrency bounds the calls in flight over both agents", async () => {
  let [inFlight, most] = [0, 0];
  const slow = async (request) => {
    most = Math.max(most, ++inFlight);
    await sleep(1);
    inFlight--;
    return right(request);
  };
  await project(slow, slow).run({ cases: 100, concurrency: 5 });
  expect(most).toBeGreaterThan(2);
  expect(most).toBeLessThanOrEqual(5);
});

test("counts are exact, and only the set number of mismatches is indexed", async () => {
  const { run, store } = project(unused, right, { mismatchesMax: 10, cases: { features: [], prices: [9000] } });
  const { findings } = await run({ cases: 500 });
  expect(findings[0].cases).toBe(500);
  expect(
    store
      .select()
      .from(mismatches)
      .all()
      .map(({ caseNumber }) => caseNumber),
  ).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});

test("an interrupted run resumes to the same report, without repeating a paid call", async () => {
  const paid = { cancelWith: { paid: true }, switchWith: { paid: true } };
  const whole = await project(unused, right, paid).run({ cases: 80 });

  const stop = new AbortController();
  const asked = [];
  const interrupted = (request) => {
    if (asked.push(request.id) !== 50) return unused(request);
    stop.abort();
    return never();
  };
  const team = project(interrupted, right, paid);
  const id = createRun(team.store, team.config, { cases: 80, seed: 1, concurrency: 1 });
  await expect(executeRun(team.store, team.config, id, { signal: stop.signal })).rejects.toThrow();
  const resumed = await executeRun(team.store, team.config, id);
  expect({ ...resumed, run: 0 }).toEqual({ ...whole, run: 0 });
  expect(asked.length - new Set(asked).size).toBe(1);
});

test("a budget stops the run cleanly and keeps what was done", async () => {
  const paid = { cancelWith: { paid: true }, switchWith: { paid: true } };
  const report = await project(right, right, paid).run({ budget: { callsMax: 20 } });
  expect(report).toMatchObject({ verdict: "inconclusive", totals: { cases: 10, matched: 10 } });
});

test("a baseline's findings are reported and fail nothing", async () => {
  const { findings: baseline } = await project(unused, right).run();
  expect(await project(unused, right).run({ seed: 2, baseline })).toMatchObject({
    verdict: "pass",
    findings: [{ inBaseline: true }],
  });
  expect((await project(following({ effectiveDay: "unused", rounding: "up" }), right).run({ baseline })).verdict).toBe(
    "fail",
  );
});
