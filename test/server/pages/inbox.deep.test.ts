import { expect, test } from "vitest";
import { searchFindings } from "../../../src/server/search-findings.js";
import { DAY_QUESTION, dayCounter } from "../../support/triage.js";
import { aRunProject } from "./visit.js";

const accept = { choice: "accept", until: "2099-01-01", reason: "Next quarter." };
const agents = ["cancel", "switch"];
const comparisonsOf = (names) => Object.fromEntries(names.map((name) => [name, { agents, cases: 30, seed: 7 }]));

test.each([
  ["what needs attention", ["open"]],
  ["all", undefined],
])("paging through %s shows each finding once, whatever is accepted or found meanwhile", async (_, statuses) => {
  const names = ["default", "b", "c", "d", "e"];
  const { store, config, run, post } = await aRunProject({ comparisons: comparisonsOf([...names, "late"]) });
  for (const comparison of names.slice(1)) await run({ comparison });
  const page = (cursor) => searchFindings({ store, config }, { statuses, limit: 2, cursor });

  const first = page(undefined);
  for (const { id } of first.items) expect((await post(`/findings/${id}/rulings`, accept)).status).toBe(303);
  const second = page(first.next);
  await run({ comparison: "late" });
  await run({ comparison: "default" });
  const third = page(second.next);
  const shown = [first, second, third].flatMap(({ items }) => items.map(({ comparison }) => comparison));
  expect([shown, third.next]).toEqual([names.toReversed(), null]);
});

test("a later page with nothing left says nothing of the main branch", async () => {
  const { store, config, run, get, post, finding } = await aRunProject({
    comparisons: comparisonsOf(["default", "b"]),
  });
  await run({ comparison: "b" });
  const { next } = searchFindings({ store, config }, { limit: 1 });
  await post(`${finding}/rulings`, accept);
  const { text } = await get(`/?cursor=${next}`);
  expect(text).toMatch(/Needs attention 1 .*No more findings follow.*Back to the first page/);
});

test("a pull request that passes does not speak for a main branch that is inconclusive", async () => {
  const cancel = 'export default () => ({ error: { kind: "unsupported", message: "Not yet." } });';
  const { get, run, rewriteCancel, report } = await aRunProject({ cancel });
  rewriteCancel(dayCounter());
  expect([report.verdict, (await run({ pullRequest: 4 })).verdict]).toEqual(["inconclusive", "pass"]);
  expect((await get("/")).text).toContain("No finding is open, but the main branch has not passed Inconclusive Run 1");
});

test("a pass of one comparison does not speak for another that was never run", async () => {
  const { get, run } = await aRunProject({ cancel: dayCounter(), comparisons: comparisonsOf(["default", "b"]) });
  expect((await get("/")).text).toMatch(/No finding is open Pass Run 1.*Not run on the main branch yet: b\./);
  await run({ comparison: "b" });
  expect((await get("/")).text).toContain("Nothing needs your attention");
});

test("the search matches a comparison and a kind, and the agent filter leaves out another agent's fault", async () => {
  const { get } = await aRunProject({ policy: { effectiveDay: "used" } });
  for (const query of ["q=default", "q=violation", "agent=cancel"])
    expect((await get(`/?${query}`)).text, query).toContain("Needs attention 1");
  for (const query of ["q=question", "agent=switch"])
    expect((await get(`/?${query}`)).text, query).toContain("Needs attention 0");
});

test("a fixed finding has no rate, and says that its evidence is old", async () => {
  const { get, run, rewriteCancel, finding } = await aRunProject();
  rewriteCancel(dayCounter());
  await run();
  const listed = (await get("/?status=fixed")).text;
  expect(listed).toContain(DAY_QUESTION);
  expect(listed).toMatch(/No longer it was on \d+ of 200 cases/);
  expect(listed).not.toContain("%");
  expect((await get(finding)).text).toContain("It is fixed. What follows is from run 1.");
});

test("a run that is too small to meet a finding leaves it its rate", async () => {
  const { run, get, finding } = await aRunProject({ cancel: dayCounter({ slip: "(day === 5 ? 7 : 0)" }) });
  await run({ cases: 1 });
  expect((await get(finding)).text).toMatch(/How often [\d.]+% in an earlier run of 200 cases/);
});
