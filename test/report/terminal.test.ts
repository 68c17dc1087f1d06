import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { renderExample, renderFinding, renderTerminal } from "../../src/report/terminal.js";
import { aCase } from "../support/cases.js";
import { aFinding, anAgent, anExample, aReport, aReportQuoting } from "./a-report.js";

test("a question shows each answer, the money at stake, both ledgers and both sums", () => {
  const text = renderTerminal(aReport());
  expect(text).toMatch(/cancel says +no, so it earns a credit \(effectiveDay: unused\)/);
  expect(text).toContain("960 of 1,000 cases (96%)");
  expect(text).toMatch(/if cancel is wrong, the\s+business loses \$1,234\.56/);
  expect(text).toMatch(/unused_time_credit +debit +\$33\.00 +\$30\.00 +<- differs\n/);
  expect(text).toMatch(/customer_balance +credit +\$33\.00 +\$30\.00\n/);
  expect(text).toContain("$90.00 × 11 ÷ 30 = $33.00");
  expect(text).toMatch(/Fail: 1 question\n$/);
});

test.each([
  ["JPY", "¥3,300"],
  ["KWD", "KWD 3.300"],
])("amounts in %s have that currency's decimals", (currency, amount) => {
  const customer = { id: "c", currency, timeZone: "UTC" };
  expect(renderExample(anExample({ case: aCase({ customer }) }))).toContain(amount);
});

test("a case's times are the customer's, with the change also in UTC", () => {
  const customer = { id: "c", currency: "USD", timeZone: "America/Denver" };
  expect(renderExample(anExample({ case: aCase({ customer }) }))).toContain(
    "19 Apr 2026 18:00 (day 20; 20 Apr 2026 in UTC)",
  );
});

test("a passing run still says what was not varied, not tested and simulated", () => {
  const agents = [anAgent("model", "proration", { simulated: true, conformance: { rounding: "not-checked" } })];
  const text = renderTerminal(aReport({ verdict: "pass", findings: [], agents }));
  expect(text).toMatch(/Not varied +time zones, tax/);
  expect(text).toMatch(/Not tested +idempotence; the ruling on rounding/);
  expect(text).toMatch(/Simulated +A fake stood in for model/);
  expect(text).toMatch(/Pass: no findings\n$/);
});

test("a gap of the whole price reads as 100%, though its share leaves out a unit", () => {
  expect(renderFinding(aFinding({ largest: { amount: 9000, share: 8999 / 9000 } }))).toContain(
    "Up to 100% of the price",
  );
});

test("a branch's run says which branch, and one that broke down says why once", () => {
  const run = {
    ...aReport().run,
    status: "failed",
    error: "The disk is full.",
    branch: "master",
    commit: "5d1f0a9e77",
  };
  const text = renderTerminal(aReport({ run, verdict: "inconclusive", findings: [], reasons: [run.error] }));
  expect(text).toMatch(/Revision +master at 5d1f0a9\n/);
  expect(text.match(/disk is full/g)).toHaveLength(1);
});

test("an inconclusive run gives its reasons", () => {
  const text = renderTerminal(aReport({ verdict: "inconclusive", findings: [], reasons: ["No credit was read."] }));
  expect(text).toContain("No credit was read.");
  expect(text).not.toContain("Pass");
});

test("an unexplained finding gives its trigger, and only what differs in the nearest case", () => {
  const nearest = anExample({ case: { ...anExample().case, discount: { percent: 20 } } });
  const text = renderFinding(aFinding({ kind: "unexplained", answers: undefined, trigger: "no discount", nearest }));
  expect(text).toMatch(/When +no discount/);
  expect(text).toContain("doesn't happen:\n  - Discount: 20% off\n  - cancel credits $33.00; switch credits $30.00");
});

test("a nearest case that differs only in its faults says so", () => {
  const example = anExample({ schedule: { faults: [{ kind: "delay", at: 0 }] } });
  const finding = aFinding({ kind: "violation", dimension: undefined, example, nearest: anExample() });
  expect(renderFinding(finding)).toContain("doesn't happen:\n  - Faults: none\n");
});

test("suggested commands carry the user's flags, and are left out when nothing was stored", () => {
  expect(renderTerminal(aReport(), { flags: "--db a.db" })).toContain("ledgerdiff replay f_1a2b3c4d --db a.db");
  expect(renderTerminal(aReport(), { flags: false })).not.toContain("ledgerdiff ");
});

test("colour changes no text, and a narrow window wraps all but commands", () => {
  const plain = renderTerminal(aReport(), { width: 70, flags: false });
  const coloured = renderTerminal(aReport(), { width: 70, flags: false, color: true });
  expect(coloured).not.toBe(plain);
  expect(stripVTControlCharacters(coloured)).toBe(plain);
  expect(plain.split("\n").filter((line) => line.length > 70)).toEqual([]);
});

test("an agent's text can't move the cursor, reorder the screen or forge a verdict", () => {
  const text = renderTerminal(aReportQuoting("x\u001b[2J\u009b\u0007\u202e\r\nPass: no findings"));
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(text).toContain("x\\u001b[2J");
  expect(text.split("\n").at(-2)).toBe("Fail: 1 violation");
});

test("a fault shows the blamed agent's timeline and transcript, without the prompt", () => {
  const { observations } = anExample();
  const transcript = (name) => [
    { role: "system", content: "You keep the books." },
    { role: "assistant", toolCalls: [{ name, arguments: '{"credit":3300}' }] },
  ];
  const trace = { timeline: [{ kind: "fault", text: "The reply to refund was lost" }] };
  const example = anExample({
    observations: {
      cancel: { ...observations.cancel, trace, transcript: transcript("post_twice") },
      switch: { ...observations.switch, transcript: transcript("post_once") },
    },
  });
  const text = renderFinding(aFinding({ kind: "violation", agent: "cancel", property: "post-once", example }));
  expect(text).toContain("FAULT: The reply to refund was lost");
  expect(text).toContain('assistant calls post_twice({"credit":3300})');
  expect(text).not.toMatch(/post_once|You keep/);
});

test("a property that held on one agent is not passed off as tested on the other", () => {
  const properties = [{ name: "balance", statement: "", checked: 10, failed: 0, notTested: ["switch"] }];
  expect(renderTerminal(aReport({ properties }))).toMatch(/Not tested +on switch: every property/);
});
