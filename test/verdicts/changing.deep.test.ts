import { expect, test } from "vitest";
import { isFailing } from "../../src/checks/finding.js";
import { whatItSays } from "../../src/report/ruling-view.js";
import { draftRuling } from "../../src/runs/triage/rule.js";
import { recordRuling } from "../../src/runs/triage/ruling-log.js";
import { currentFindings } from "../../src/runs/triage/standing.js";
import { whatItIsAbout } from "../../src/server/pages/ruling/log.js";
import { linesOf, project } from "../support/run.js";

const exact = linesOf();
const scaled =
  (line, percent, when = (_) => true) =>
  (request) => {
    const amounts = exact(request);
    return when(request) ? { ...amounts, [line]: Math.round((amounts[line] * percent) / 100) } : amounts;
  };

function aProject(cancel, change) {
  const made = project(cancel, change, { cases: { features: ["seats", "currencies"], prices: [900, 2900, 49_900] } });
  const rule = ({ id }, intent) => {
    const base = { kind: "decision", findingId: id, author: "finance", reason: "Our terms say so." };
    const ruling = draftRuling(made.store, made.config, { ...base, ...intent });
    recordRuling(made.store, ruling);
    return ruling;
  };
  const statusOf = ({ id }) => currentFindings(made).find((row) => row.id === id).finding.status;
  const both = (agent) => Object.assign(made.agents, { cancel: agent, switch: agent });
  return { ...made, run: () => made.run({ cases: 150 }), rule, statusOf, both };
}

test("a shared bug that is ruled wrong still fails in another form", async () => {
  const { run, rule, both, statusOf } = aProject(scaled("credit", 90), scaled("credit", 90));
  const [wrong] = (await run()).findings;
  rule(wrong, { value: "wrong" });
  both(scaled("credit", 80, ({ plan }) => plan.seats > 1));
  expect([(await run()).verdict, statusOf(wrong)]).toEqual(["fail", "open"]);
  both(exact);
  expect((await run()).verdict).toBe("pass");
});

test("ruling one shared finding wrong leaves another noted", async () => {
  const inYen = ({ customer }) => customer.currency === "JPY";
  const seated = scaled("credit", 80, (request) => request.plan.seats > 3 && !inYen(request));
  const twoBugs = (request) => (inYen(request) ? scaled("credit", 50) : seated)(request);
  const { run, rule, statusOf } = aProject(twoBugs, twoBugs);
  const [one, other] = (await run()).findings;
  rule(one, { value: "wrong" });
  expect([statusOf(one), statusOf(other)]).toEqual(["open", "noted"]);
});

test("a ruling keeps the title that it was made under, and an exact house rule is no tolerance", async () => {
  const { run, rule, agents, store } = aProject(exact, scaled("charge", 110));
  const acceptance = rule((await run()).findings[0], { kind: "acceptance", until: "2199-01-01" });
  agents.switch = scaled("charge", 150);
  const [finding] = (await run()).findings;
  expect([finding.id, finding.asIf]).toEqual([acceptance.findingId, "the charge is 50% more"]);
  expect(whatItIsAbout(store, acceptance, [])).toContain("10% more");
  expect(whatItSays(rule(finding, { value: "intended" }))).not.toContain("up to");
});

test("a trigger narrows with its bug, so a ruling on it doesn't excuse the cases that were mended", async () => {
  const until = (last) => scaled("credit", 0, ({ day }) => day <= last);
  const { run, rule, agents } = aProject(exact, until(10));
  const [{ id }] = (await run()).findings;
  agents.switch = until(3);
  const [narrowed] = (await run()).findings;
  expect([narrowed.id, narrowed.title]).toEqual([id, expect.stringContaining("first 3 days")]);
  rule(narrowed, { value: "intended" });
  agents.switch = until(10);
  expect((await run()).verdict).toBe("fail");
});

test("a departure from a house rule is fixed once the rule is kept again", async () => {
  const { run, rule, agents, statusOf } = aProject(exact, scaled("charge", 110));
  rule((await run()).findings[0], { value: "intended" });
  agents.switch = scaled("charge", 112);
  const raised = (await run()).findings.find(({ asIf, status }) => asIf && status === "open");
  agents.switch = scaled("charge", 110);
  expect([(await run()).verdict, statusOf(raised)]).toEqual(["pass", "fixed"]);
});

test("only the agent that drops a shared house rule is blamed", async () => {
  const discount = scaled("credit", 90, ({ plan }) => plan.seats > 3);
  const { run, rule, agents } = aProject(discount, discount);
  rule((await run()).findings[0], { value: "intended" });
  agents.switch = exact;
  expect((await run()).findings.filter(isFailing)).toMatchObject([{ kind: "violation", agent: "switch" }]);
});
