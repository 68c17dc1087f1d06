import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { csvParts } from "../../src/report/csv.js";
import { renderHtml } from "../../src/report/html/report-file.js";
import { renderJunit } from "../../src/report/junit.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { describeValues } from "../../src/report/ruling-view.js";
import { renderExample, renderFinding } from "../../src/report/terminal.js";
import { textOf } from "../support/html.js";
import { aLife, aLifeExample, aLifeFinding, aLifeReport, basic, right, subscribe, upgrade, wrong } from "./a-life.js";
import { anAgent, aReport } from "./a-report.js";

const mismatch = { caseNumber: 4, caseId: "c_1", currency: "USD", cycleDays: 30, day: 11, gap: 3000 };
const pageOf = (report) => textOf(renderHtml(report, () => [mismatch]));

function aCrash() {
  const example = aLifeExample({ at: undefined, invoices: { legacy: right } });
  example.observations.next = { outcome: "fault", fault: "crash", message: "No such plan." };
  return aLifeFinding({ kind: "violation", property: "crash", example });
}

test("in a terminal each agent's invoices stand beside the steps", () => {
  expect(renderExample(aLifeExample(), { width: 80 })).toContain(`\
  Date         What happens                            legacy     next
  1 Apr 2026   Subscribes to basic at $90.00 a month   $90.00   $90.00
  -- First difference ------------------------------------------------
  11 Apr 2026  Changes to pro at $150.00              $100.00  $100.00 <-
                                                      -$60.00  -$90.00
               The policy gives                                $100.00
                                                               -$60.00
  1 May 2026   Renewal                                $150.00  $150.00
  --------------------------------------------------------------------
  Total        Charges less credits                   $280.00  $250.00 <-
               The policy gives                                $280.00
`);
});

test.each([1, 3, 8])("with %i agents of long names it keeps to 80 columns, and to every amount", (count) => {
  const names = Array.from({ length: count }, (_, index) => `billing-service-number-${index}`);
  const invoices = Object.fromEntries(names.map((name, index) => [name, index === 0 ? wrong : right]));
  const text = renderExample(aLifeExample({ invoices }), { width: 80 });
  expect(text.split("\n").filter((line) => line.length > 80)).toEqual([]);
  expect(text).toMatch(/First difference.*-\$90\.00.*policy.*-\$60\.00.*Total.*\$250\.00/s);
});

test("Markdown has it as a table, and JUnit as the terminal does", () => {
  expect(renderMarkdown(aLifeReport())).toContain(
    "| **11 Apr 2026** | Changes to pro at \\$150.00 | \\$100.00<br>\\-\\$60.00 | **\\$100.00**<br>**\\-\\$90.00** | **First difference** |\n" +
      "|  | *The policy gives* |  | \\$100.00<br>\\-\\$60.00 |  |",
  );
  expect(renderJunit(aLifeReport())).toMatch(/-- First difference -+\n +11 Apr 2026 +Changes to pro/);
});

test("a page has the timeline, and nothing that supposes one period or a ledger", () => {
  const text = pageOf(aLifeReport());
  expect(text).toContain(
    "11 Apr 2026 First difference Changes to pro at $150.00 $100.00 -$60.00 $100.00 -$90.00 (differs) The policy gives $100.00 -$60.00",
  );
  expect(text).toContain("On day 11 of a period of 30");
  expect(text).not.toMatch(/Where in the period|The ledgers|The day of the change|posted/);
});

test("an agent that crashed has no column of nothing, and its cases have no day", () => {
  const report = aLifeReport(aCrash());
  const text = pageOf(report);
  expect(text).toMatch(/What happens legacy 1 Apr 2026.*next At fault It failed No such plan\./);
  expect(text).not.toMatch(/First difference|day 11/);
  const csv = [...csvParts(report, () => ({ count: 1, batches: [[mismatch]] }))].join("");
  expect(parse(csv, { columns: true, bom: true })).toMatchObject([{ cycle_days: "", day: "", case_id: "c_1" }]);
});

test("the nearest life is told by the step that it lacks", () => {
  const invoices = { legacy: [right[0]], next: [right[0]] };
  const finding = aLifeFinding({ nearest: aLifeExample({ life: aLife([subscribe]), at: undefined, invoices }) });
  expect(renderFinding(finding)).toContain("- Without “Changes to pro at $150.00” on 11 Apr 2026\n");
  expect(pageOf(aLifeReport(finding))).toMatch(
    /Step 2 11 Apr 2026: Changes to pro at \$150\.00 None.*next bills a total of \$250\.00 \$90\.00/,
  );
});

test("the ids of items and the names of agents stay text in every format", () => {
  const text = '"><img src=x> a|b [c](https://e.test) \u001b[2J\n# Pass';
  const life = aLife([{ ...subscribe, items: [{ ...basic, id: text }] }, upgrade, upgrade]);
  const example = aLifeExample({ life, invoices: { legacy: right, [text]: wrong }, refused: { [text]: [2] } });
  const finding = aLifeFinding({ example, nearest: aLifeExample() });
  const report = aLifeReport(finding);
  const [html, markdown, junit] = [renderHtml, renderMarkdown, renderJunit].map((render) => render(report));
  for (const output of [html, markdown, junit]) expect(output).not.toContain("<img");
  for (const live of ["a|b", "[c](", "\n# Pass"]) expect(markdown).not.toContain(live);
  for (const width of [40, 120]) expect(renderFinding(finding, { width })).not.toContain("\u001b");
});

test("a vendor has one answer for a life, where it has one for each role otherwise", () => {
  const question = { kind: "question", dimension: "effectiveDay", answers: { legacy: "used", next: "unused" } };
  const text = pageOf(aLifeReport(aLifeFinding(question)));
  expect(text).toMatch(/No, so it earns a credit Lago, /);
  expect(text).not.toContain("(cancellations)");
});

test("a question of lives is listed only for agents that are given lives, and is never ruled by role", () => {
  const question = "After a month that is too short";
  const agents = [anAgent("switch", "proration", { conformance: { monthEnd: "does-not-apply" } })];
  expect(pageOf(aLifeReport())).toContain(question);
  expect(pageOf(aReport({ agents }))).not.toContain(question);
  expect(describeValues("monthEnd", { proration: "kept" })).toEqual(["On the billing day again."]);
});
