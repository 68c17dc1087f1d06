import { describe, expect, test, vi } from "vitest";
import { replay } from "../../src/runs/one-off/replay.js";
import { previewRuling } from "../../src/runs/triage/preview.js";
import { draftRuling } from "../../src/runs/triage/rule.js";
import { importRulings, recordRuling, reviewRuling } from "../../src/runs/triage/ruling-log.js";
import { currentFindings } from "../../src/runs/triage/standing.js";
import { aCase } from "../support/cases.js";
import { creditOff, except, following, project, summary } from "../support/run.js";

const right = following();
const unused = following({ effectiveDay: "unused" });
const by = { author: "finance-lead", reason: "Our terms say so." };
const draft = ({ store, config }, intent) => draftRuling(store, config, { ...by, ...intent });
const rule = (team, intent, state) => {
  const ruling = draft(team, intent);
  recordRuling(team.store, ruling, state);
  return ruling;
};
const statusOf = (team, id) => currentFindings(team).find((row) => row.id === id)?.finding.status;
const nextYear = new Date(Date.now() + 365 * 86_400_000).toISOString().slice(0, 10);

describe("a decision", () => {
  test("takes a finding through ruled, fixed and regressed", async () => {
    const team = project(unused, right);
    const [question] = (await team.run()).findings;
    rule(team, { kind: "decision", findingId: question.id, agent: "switch" });
    expect(statusOf(team, question.id)).toBe("ruled");
    expect(summary(await team.run())).toEqual(["question effectiveDay ruled", "violation effectiveDay cancel open"]);

    team.agents.cancel = right;
    const fixed = await team.run();
    expect([fixed.verdict, ...summary(fixed)]).toEqual(["pass", "violation effectiveDay cancel fixed"]);
    expect(summary(await team.run())).toEqual([]);

    team.agents.cancel = unused;
    expect(summary(await team.run())).toContain("violation effectiveDay cancel regressed");
  });

  test("catches two agents that break it in the same way", async () => {
    const report = await project(unused, unused, { policy: { effectiveDay: "used" } }).run();
    expect(summary(report)).toEqual(["violation effectiveDay cancel open", "violation effectiveDay switch open"]);
  });

  test("catches two agents that both break it on some cases only", async () => {
    const inconstant = except(({ currencyDecimals }) => currencyDecimals === 3, following({ rounding: "down" }));
    expect((await project(inconstant, inconstant).run()).verdict).toBe("pass");
    const report = await project(inconstant, inconstant, { policy: { rounding: "half-up" } }).run();
    expect(summary(report)).toEqual(["violation rounding cancel open", "violation rounding switch open"]);
    expect(report.findings[0]).toMatchObject({
      shrunk: true,
      example: { case: { currencyDecimals: 3, plan: { seats: 1 } } },
    });
  });

  test("doesn't blame a dimension for a house rule that now and then looks like another answer", async () => {
    const waiving = (request) =>
      right(request).some(({ account, debit }) => account === "unused_time_credit" && debit < 500)
        ? following({ settlement: "none" })(request)
        : right(request);
    const report = await project(waiving, waiving, { policy: { rounding: "half-up", effectiveDay: "used" } }).run({
      cases: 1000,
    });
    expect(report.findings).toMatchObject([{ kind: "shared", status: "open" }]);
  });

  test("for each role makes the difference that it prescribes no finding", async () => {
    const team = project(unused, right);
    rule(team, { kind: "decision", dimension: "effectiveDay", values: { cancellation: "unused", proration: "used" } });
    expect(await team.run()).toMatchObject({ verdict: "pass", findings: [], totals: { matched: 300 } });
  });

  test("that doesn't apply to an agent is not violated", async () => {
    const seconds = following({ timeUnit: "second" });
    expect(
      (await project(seconds, seconds, { policy: { effectiveDay: "unused", timeZone: "utc" } }).run()).verdict,
    ).toBe("pass");
  });

  test("is not kept by two agents that follow no policy", async () => {
    const halving = (request) =>
      right({ ...request, plan: { ...request.plan, unitAmount: Math.floor(request.plan.unitAmount / 4) } });
    const unknown = await project(halving, halving, { policy: { rounding: "half-up" } }).run();
    expect(unknown).toMatchObject({ verdict: "fail", findings: [{ kind: "shared" }] });
  });

  test("is previewed from stored observations, with no agent call", async () => {
    const team = project(unused, right);
    const [question] = (await team.run()).findings;
    team.agents.cancel = team.agents.switch = () => expect.unreachable();
    const preview = await previewRuling(
      team.store,
      team.config,
      draft(team, { kind: "decision", findingId: question.id, value: "unused" }),
    );
    expect(preview.settles.map(({ id }) => id)).toEqual([question.id]);
    expect(preview.newlyFails).toMatchObject([{ kind: "violation", dimension: "effectiveDay", agent: "switch" }]);
    expect(statusOf(team, question.id)).toBe("open");
  });

  test("must supersede the one that stands, and withdrawing it reopens the question", async () => {
    const team = project(unused, right);
    const [question] = (await team.run()).findings;
    const first = rule(team, { kind: "decision", findingId: question.id, value: "used" });
    expect(() => rule(team, { kind: "decision", findingId: question.id, value: "unused" })).toThrow(first.id);
    const second = rule(team, { kind: "decision", findingId: question.id, value: "unused", supersedes: [first.id] });
    expect(summary(await team.run())).toContain("violation effectiveDay switch open");
    rule(team, { kind: "withdrawal", supersedes: [second.id] });
    expect(statusOf(team, question.id)).toBe("open");
  });

  test("that is only proposed counts once someone else approves it", async () => {
    const team = project(unused, unused);
    const { id } = rule(team, { kind: "decision", dimension: "effectiveDay", value: "used" }, "proposed");
    expect((await team.run()).verdict).toBe("pass");
    expect(() => reviewRuling(team.store, id, { approve: true, by: by.author })).toThrow("someone else");
    reviewRuling(team.store, id, { approve: true, by: "controller" });
    expect((await team.run()).verdict).toBe("fail");
  });

  test("that contradicts another is refused, whether imported or given to a run", async () => {
    const team = project(unused, right);
    rule(team, { kind: "decision", dimension: "rounding", value: "down" });
    const rival = draft(team, { kind: "decision", dimension: "rounding", value: "up" });
    expect(() => importRulings(team.store, [rival])).toThrow("contradicts");
    expect(() => team.run({ rulings: [rival] })).toThrow('sets rounding to "up"');
  });

  test("is flagged for review under a new version of the chart", async () => {
    const ruling = draft(project(right, right), { kind: "decision", dimension: "rounding", value: "half-up" });
    const { notes } = await project(right, right, { cancelWith: { chart: { version: "2" } } }).run({
      rulings: [ruling],
    });
    expect(notes.join()).toContain(ruling.id);
  });
});

describe("an acceptance", () => {
  const slipping = (share, units = 1) =>
    except((request) => Number.parseInt(request.id.slice(2), 16) % 1000 < share * 1000, creditOff(units));
  async function accepted() {
    const team = project(slipping(0.01), right);
    const { findings } = await team.run({ cases: 3000 });
    for (const { id } of findings) rule(team, { kind: "acceptance", findingId: id, until: nextYear });
    return team;
  }

  test("keeps a known slip from failing other seeds", async () => {
    const team = await accepted();
    for (const seed of [2, 3, 4]) expect((await team.run({ seed, cases: 1000 })).verdict).toBe("pass");
  });

  test.each([
    ["rate", slipping(0.3), /affects \d+% of cases/],
    ["amount", slipping(0.01, 90), /reaches 90 minor units/],
  ])("doesn't hide a rise in %s", async (_, worse, lapsed) => {
    const team = await accepted();
    team.agents.cancel = worse;
    const report = await team.run({ cases: 1000 });
    expect(report.verdict).toBe("fail");
    expect(report.findings.map((finding) => finding.lapsed).join()).toMatch(lapsed);
  });

  test("expires", async () => {
    const team = await accepted();
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse(nextYear) + 86_400_000);
    const report = await team.run({ cases: 1000 }).finally(() => now.mockRestore());
    expect(report.findings[0]).toMatchObject({ status: "open", lapsed: `Its acceptance expired on ${nextYear}.` });
  });

  test("never silences another finding", async () => {
    const team = project(
      except(({ day }) => day === 2, creditOff(1)),
      right,
    );
    const { findings } = await team.run();
    for (const { id } of findings) rule(team, { kind: "acceptance", findingId: id, until: nextYear });
    team.agents.cancel = except(({ day, cycleDays }) => day === 2 || (cycleDays === 7 && day > 1), creditOff(1));
    const lines = summary(await team.run());
    expect(lines).toContain("unexplained only when the change falls on day 2 of the period cancel accepted");
    expect(lines).toContainEqual(expect.stringMatching(/^unexplained only when the period is a week.* cancel open$/));
  });
});

test("a pinned incident is replayed by every run until the agent gets it right", async () => {
  const incident = aCase({ plan: { id: "partner", unitAmount: 9000, seats: 1 } });
  const team = project(
    except(
      ({ plan }) => plan.id === "partner",
      () => [],
    ),
    right,
  );
  rule(team, { kind: "pin", case: incident, expected: { cancellation: right({ ...incident, operation: "cancel" }) } });
  const { findings, totals } = await team.run();
  expect(totals.matched).toBe(300);
  expect(findings).toMatchObject([
    { property: "pinned-case", agent: "cancel", detail: expect.stringContaining("$30.00") },
  ]);
  team.agents.cancel = right;
  expect(summary(await team.run())).toEqual(["violation pinned-case cancel fixed"]);
});

test("a finding that a run happens to miss is not fixed, and neither is one that a crash hides", async () => {
  const isRare = ({ cycleDays }) => cycleDays === 366;
  const team = project(except(isRare, creditOff(50)), right);
  const { id } = (await team.run()).findings.find(({ kind }) => kind === "unexplained");
  expect((await team.run({ cases: 2 })).findings.find((finding) => finding.id === id)).toMatchObject({
    status: "open",
    cases: 0,
  });
  expect((await replay(team.store, team.config, { findingId: id })).stands).toBe(true);

  team.agents.cancel = except(isRare, () => expect.unreachable());
  await team.run();
  expect(statusOf(team, id)).toBe("open");

  team.agents.cancel = right;
  expect((await replay(team.store, team.config, { findingId: id })).stands).toBe(false);
  await team.run();
  expect(statusOf(team, id)).toBe("fixed");
});

test("a branch fails only on what main doesn't have, and changes no finding's state", async () => {
  const team = project(unused, right);
  const [question] = (await team.run()).findings;
  expect((await team.run({ branch: "topic" })).verdict).toBe("pass");
  team.agents.cancel = following({ rounding: "down" });
  const report = await team.run({ branch: "topic" });
  expect([report.verdict, ...summary(report)]).toEqual([
    "fail",
    "question effectiveDay fixed",
    "question rounding open",
  ]);
  expect(statusOf(team, question.id)).toBe("open");
  expect(statusOf(team, report.findings[0].id)).toBeUndefined();
});
