import { expect, test } from "vitest";
import { renderMarkdown } from "../../src/report/markdown.js";
import { aFinding, aReport, aReportQuoting } from "./a-report.js";

test("the verdict comes first, and each failing finding is folded with its ledgers", () => {
  const text = renderMarkdown(aReport());
  expect(text).toMatch(/^### .*Fail: 1 question\n/);
  expect(text).toContain("<summary>1. Question: Does the day of the change count as used?</summary>");
  expect(text).toContain("| unused_time_credit | debit | \\$33.00 | \\$30.00 | **differs** |");
});

test("an agent's text makes no tag, link, image, mention, cell or heading", () => {
  const text = renderMarkdown(aReportQuoting("</details><img src=x> ![a](https://e.test) @team a|b `c`\n# Pass"));
  expect(text.match(/<[^>]*>/g)).toEqual(["<details>", "<summary>", "</summary>", "</details>"]);
  // Markdown has no meaning inside the summary tag.
  const markdown = text.replace(/<summary>.*/, "");
  for (const live of ["![a]", "https://", "@team", "a|b", " `c`", "\n# Pass"]) expect(markdown).not.toContain(live);
});

test("hundreds of findings still fit a pull request comment, which says how many it left out", () => {
  const text = renderMarkdown(aReport({ findings: Array.from({ length: 300 }, () => aFinding()) }));
  expect(text.length).toBeLessThan(65_536);
  const shown = text.match(/<details>/g).length;
  expect(text).toContain(`no room here for ${300 - shown} more findings`);
});
