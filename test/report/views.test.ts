import { describe, expect, test } from "vitest";
import { renderHtml } from "../../src/report/html/report-file.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { renderTerminal } from "../../src/report/terminal.js";
import { textOf } from "../support/html.js";
import { aFinding, anAgent, aReport } from "./a-report.js";

const formats = {
  terminal: (report) => renderTerminal(report).replace(/\s+/g, " "),
  Markdown: (report) => renderMarkdown(report).replaceAll("\\", ""),
  HTML: (report) => textOf(renderHtml(report)),
};

describe.each(Object.entries(formats))("the %s report", (_, render) => {
  test("says how often a finding shows and what is at stake, in the same words as the others", () => {
    const text = render(aReport({ findings: [aFinding({ largest: { amount: 1, share: 0 } })] }));
    for (const words of ["960 of 1,000 cases", "96%", "The smallest coin", "if cancel is wrong", "$1,234.56"]) {
      expect(text).toContain(words);
    }
  });

  test("shows no sum of generated prices, and says how to get one", () => {
    const findings = ["f_1", "f_2"].map((id) => aFinding({ id, ownPrices: undefined }));
    const text = render(aReport({ findings }));
    expect(text).toContain("Up to 3% of the price");
    expect(text).toContain("For sums, set cases.prices");
    expect(text).not.toMatch(/1,234|Summed|their money/);
  });

  test("says what limits the verdict, in the same words as the others", () => {
    const agents = ["a", "b", "c"].map((name) => anAgent(name, "proration", { simulated: true }));
    const text = render(aReport({ agents, notes: ["Two rows were repeats."], reasons: ["No credit was read."] }));
    expect(text).toContain("A fake stood in for every agent");
    expect(text).toMatch(/Worth knowing\W+Two rows were repeats/);
    expect(text).toMatch(/Why this run can't pass\W+No credit was read/);
  });
});
