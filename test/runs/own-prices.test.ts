import { join } from "node:path";
import { expect, test } from "vitest";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { renderJunit } from "../../src/report/junit.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";
import { following, project } from "../support/run.js";

const generated = Array.from({ length: 20 }, (_, index) => caseAt({ features: defaultFeatures }, 1, index));

test.each([
  ["generated prices", false, {}],
  ["a price list", true, { cases: { prices: [900, 2900] } }],
  ["a file of the user's cases", true, {}, [aCase({ id: "sub_1" })]],
  ["a file of generated cases", false, {}, generated],
])("with %s, whether sums are shown is %s, and the JSON has them", async (_, isShown, settings, cases) => {
  const file = cases && { "cases.jsonl": cases.map((one) => JSON.stringify(one)).join("\n") };
  const request = file ? { casesFile: join(folderWith(file), "cases.jsonl"), cases: undefined } : {};
  const report = await project(following({ effectiveDay: "unused" }), following(), settings).run(request);
  expect(report.findings[0].stake[0].businessLoses).toBeGreaterThan(0);
  expect(renderJunit(report).includes("Summed")).toBe(isShown);
});
