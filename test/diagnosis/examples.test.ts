import { expect, test } from "vitest";
import { findingSchema } from "../../src/checks/finding.js";
import { computedMap } from "../../src/report/html/finding/map-cells.js";
import { renderMarkdown } from "../../src/report/markdown.js";
import { nearestView } from "../../src/report/nearest-view.js";
import { renderFinding } from "../../src/report/terminal.js";
import { following, linesOf, netOf, project } from "../support/run.js";

const dayAndRounding = [
  { timeUnit: "day", effectiveDay: "unused", rounding: "half-even" },
  { timeUnit: "day", effectiveDay: "used", rounding: "half-up" },
];
const about = (report, dimension) => report.findings.find((finding) => finding.dimension === dimension);
const credits = ({ amounts }) => [amounts.cancel.credit, amounts.switch.credit];
const inOneLine = (text) => text.replace(/\s+/g, " ");
const withFee = (changes) => (request) => {
  const { credit, charge } = linesOf(changes)(request);
  return { credit: Math.max(0, credit - 150), charge };
};

function gapAtExample(finding, agents) {
  const { cycleDays, day } = finding.example.case;
  return computedMap(finding, agents)?.points.find((one) => one.cycleDays === cycleDays && one.day === day).gap;
}

test("beside a question that moves every case, the rounding question differs by one cent", async () => {
  const report = await project(...dayAndRounding.map(following)).run();
  const [day, rounding] = [about(report, "effectiveDay"), about(report, "rounding")];
  expect(credits(rounding.example)).toEqual([200, 167]);
  expect(credits(rounding.example.apart)).toEqual([166, 167]);
  expect(rounding.example.apart.others).toEqual([{ id: day.id, title: day.title }]);
  expect(day.example.apart).toBeUndefined();
  expect(findingSchema.parse(rounding).example.apart).toEqual(rounding.example.apart);

  expect(inOneLine(renderFinding(rounding))).toMatch(
    /\$1\.66 \$1\.67 <- differs In fact cancel credited \$2\.00, and switch credited \$1\.67\. The rest belongs to another finding: “Does the day/,
  );
  const markdown = renderMarkdown({ ...report, findings: [rounding] });
  expect(markdown.indexOf("1.66")).toBeLessThan(markdown.indexOf("2.00"));

  const [cancel, change] = nearestView(rounding).results;
  expect([cancel.before, change.before]).toEqual(["$1.66", "$1.67"]);
  expect(cancel.after).toBe(change.after);
  expect(gapAtExample(rounding, report.agents)).toBe(-1);
});

test("nets are set apart and mapped as nets", async () => {
  const [one, other] = dayAndRounding.map((changes) => netOf(changes));
  const report = await project(one, other, { cancelWith: { role: "proration" } }).run();
  const rounding = about(report, "rounding");
  const { cancel, switch: change } = rounding.example.apart.amounts;
  expect(Math.abs(cancel.net - change.net)).toBe(1);
  expect(gapAtExample(rounding, report.agents)).toBe(change.net - cancel.net);
  expect(inOneLine(renderFinding(rounding))).toContain("In fact cancel gave a net of");
});

test("a case is chosen on which the other question changes nothing, where there is one", async () => {
  const [one, other] = [
    { timeUnit: "day", divisor: "30", creditBasis: "list" },
    { timeUnit: "day", divisor: "actual", creditBasis: "paid" },
  ];
  const { findings } = await project(following(one), following(other)).run();
  expect(findings.map(({ dimension }) => dimension)).toEqual(expect.arrayContaining(["divisor", "creditBasis"]));
  expect(findings.filter(({ example }) => example.apart)).toEqual([]);
});

test("a broken ruling is set apart from an open question", async () => {
  const settings = { policy: { rounding: "half-up" } };
  const report = await project(...dayAndRounding.map(following), settings).run();
  const { kind, example } = about(report, "rounding");
  const [wrong, right] = credits(example.apart);
  expect([kind, right - wrong]).toEqual(["violation", 1]);
  expect(example.apart.others).toMatchObject([{ id: about(report, "effectiveDay").id }]);
});

test("an edit and a question that both move every case each show their own share", async () => {
  const [one, other] = ["unused", "used"].map((effectiveDay) => ({ timeUnit: "day", effectiveDay }));
  const report = await project(withFee(one), linesOf(other)).run();
  const [fee, day] = [report.findings.find(({ asIf }) => asIf), about(report, "effectiveDay")];
  expect(credits(fee.example)).toEqual([3150, 3000]);
  expect(credits(fee.example.apart)).toEqual([3150, 3300]);
  expect(credits(day.example.apart)).toEqual([3300, 3000]);
  expect(day.example.apart.others).toEqual([{ id: fee.id, title: fee.title }]);
  expect(gapAtExample(day, report.agents)).toBe(300);
});

test("an edit's example is found on the model, in few calls", async () => {
  const { findings } = await project(withFee({}), linesOf()).run();
  const fee = findings.find(({ asIf }) => asIf);
  expect(fee).toMatchObject({ shrunk: true, example: { case: { plan: { unitAmount: 9000, seats: 1 } } } });
  expect(fee.example.apart).toBeUndefined();
  expect(fee.shrinkCalls).toBeLessThanOrEqual(10);
});

test("the nearest case to a shared edit has the amounts that the agents gave there", async () => {
  const inYen = (request) => (request.customer.currency === "JPY" ? withFee({}) : linesOf())(request);
  const { findings } = await project(inYen, inYen).run({ cases: 1000 });
  const { nearest, shrinkCalls } = findings.find(({ asIf }) => asIf);
  expect(nearest.apart).toBeUndefined();
  expect(shrinkCalls).toBeLessThanOrEqual(10);
});
