import { expect, test } from "vitest";
import { renderJunit } from "../../src/report/junit.js";
import { aFinding, aReport, aReportQuoting } from "./a-report.js";

function counts(report) {
  const xml = renderJunit(report);
  const count = (tag) => xml.split(`<${tag} `).length - 1;
  const found = { failures: count("failure"), errors: count("error"), skipped: count("skipped") };
  expect(xml).toContain(
    `tests="${count("testcase")}" failures="${found.failures}" errors="${found.errors}" skipped="${found.skipped}"`,
  );
  return found;
}

test("a failing finding is a failure that shows both amounts, and an untested property is skipped", () => {
  expect(counts(aReport())).toEqual({ failures: 1, errors: 0, skipped: 1 });
  expect(renderJunit(aReport())).toMatch(/\$33\.00 +\$30\.00/);
});

test.each([
  ["inconclusive", { verdict: "inconclusive", reasons: ["No credit was read."] }],
  ["failed", { verdict: null, run: { ...aReport().run, status: "failed", error: "The disk is full." } }],
  ["still running", { verdict: null, run: { ...aReport().run, status: "running" } }],
])("a run that is %s is never green", (_, changes) => {
  expect(counts(aReport({ findings: [], ...changes })).errors).toBe(1);
});

test("accepted and baseline findings fail nothing, and don't count as passing either", () => {
  const findings = [aFinding({ status: "accepted" }), aFinding({ inBaseline: true })];
  expect(counts(aReport({ verdict: "pass", findings }))).toEqual({ failures: 0, errors: 0, skipped: 3 });
});

test("an agent's text can't close a tag or bring in a character that XML forbids", () => {
  const xml = renderJunit(aReportQuoting('"/></testcase><evil a="&x;">]]>\u0000\u001b\uffff\ud800'));
  expect(xml).not.toMatch(/<evil|&x;|]]>/);
  expect(xml.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cs}\uffff]/u);
});
