import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { createRun } from "../../../src/runs/create-run.js";
import { executeRun } from "../../../src/runs/execute.js";
import { abandonRun, cancelRun } from "../../../src/runs/ownership.js";
import { startDueRuns } from "../../../src/server/schedules.js";
import { createServices } from "../../../src/server/services.js";
import { insertRun, requireRun, updateRun } from "../../../src/store/runs.js";
import { createToken } from "../../../src/store/tokens.js";
import { aCase } from "../../support/cases.js";
import { warmLedgerdiff } from "../../support/cli.js";
import { bearer } from "../../support/service.js";
import { DAY_QUESTION, dayCounter } from "../../support/triage.js";
import { aRunProject, linkTo } from "./visit.js";

/** It is as the other agent, but that it throws where `when` holds of the request. */
const crashing = (when) => `${dayCounter().replace("export default ", "")}
  export default (request) => { if (${when}) throw new Error("No such plan"); return prorate(request); };`;

test("a cancelled run and one that broke down say so, and claim no findings, coverage or CSV", async () => {
  const { get, store, config, folder } = await aRunProject();
  const [cancelled, broken] = [1, 2].map(() => createRun(store, config, {}));
  updateRun(store, cancelled, { totals: { cases: 9, matched: 9, mismatched: 0, errored: 0, skipped: 0 } });
  cancelRun(store, cancelled);
  abandonRun(store, broken, "failed", "The agent's file is gone.");
  expect((await get(`/runs/${cancelled}`)).text).toMatch(/Inconclusive: the run was cancelled.*Not judged/);
  expect((await get(`/runs/${broken}`)).text).toMatch(/Inconclusive: the run broke down.*The agent's file is gone/);
  for (const id of [cancelled, broken]) {
    expect((await get(`/runs/${id}`)).text).not.toMatch(/Varied|too little|No findings|CSV/);
    expect((await get(`/runs/${id}/mismatches.csv`)).status).toBe(404);
  }
  expect((await warmLedgerdiff(folder, "report", cancelled, "--csv", "out.csv")).stderr).toContain("never judged");
  expect((await get("/runs")).text).toMatch(/Broke down 0 cases – .*Cancelled 9 cases: 9 matched – /);
  expect(JSON.parse((await get("/api/runs")).html).items.map(({ findings }) => findings)).toEqual([null, null, 1]);
});

test("a run varies only the features that its cases had, and one case varies none", async () => {
  const { get, run, report } = await aRunProject({ cases: { features: ["seats", "discounts"] } });
  expect(report.features.varied).toEqual(["seats", "discounts"]);
  const { run: tiny, features } = await run({ cases: 1 });
  expect(features).toEqual({ varied: [], notVaried: expect.arrayContaining(["seats", "discounts"]) });
  expect((await get(`/runs/${tiny.id}`)).text).toContain("Varied No features");
});

test("a resumed run says so, and gives the time since it began", async () => {
  const { get, store, config, report } = await aRunProject();
  const anHourAgo = new Date(Date.now() - 3_600_000).toISOString();
  insertRun(store, "run_old", requireRun(store, report.run.id).plan, anHourAgo);
  updateRun(store, "run_old", { status: "running" });
  expect((await get("/runs/run_old")).text).toContain("Go on with: ledgerdiff resume run_old");
  await executeRun(store, config, "run_old");
  expect((await get("/runs/run_old")).text).toMatch(/interrupted and resumed, 1 h \d min from start to end/);
  expect((await get(`/runs/${report.run.id}`)).text).not.toContain("resumed");
});

test("a rule that only a replayed case breaks is not shown as held", async () => {
  const unbalanced = dayCounter().replace("credit - charge)", "credit - charge) + Number(day === 2)");
  const { get, run } = await aRunProject({ cancel: unbalanced });
  const { run: next, findings, properties } = await run({ cases: 1 });
  expect(findings).toMatchObject([{ property: "balance", cases: 0 }]);
  const balance = properties.find(({ name }) => name === "balance");
  expect(balance).toMatchObject({ checked: 3, failed: 1 });
  expect((await get(`/runs/${next.id}`)).text).toContain(`${balance.statement} Failed 1 time`);
});

test("a CSV that lacks rows says so on its button and in its name", async () => {
  const { get, report } = await aRunProject({ mismatchesMax: 10 });
  const [{ id, cases }] = report.findings;
  for (const path of [`/runs/${report.run.id}`, `/runs/${report.run.id}/findings/${id}/cases`])
    expect((await get(path)).text).toContain(`CSV, only 10 of ${cases} rows`);
  const { headers } = await get(`/runs/${report.run.id}/mismatches.csv`);
  expect(headers.get("Content-Disposition")).toContain(`only-10-of-${cases}-rows.csv`);
});

test("a CSV leaves an unknown amount empty", async () => {
  const { get, report } = await aRunProject({ cancel: crashing("request.day === 2") });
  const rows = parse((await get(`/runs/${report.run.id}/mismatches.csv`)).html, { columns: true, bom: true });
  expect(rows.map((row) => row.customer_gains + row.customer_loses)).toEqual(Array(report.findings[0].cases).fill(""));
});

test("the report file names its run", async () => {
  const { get, report } = await aRunProject();
  expect((await get(`/runs/${report.run.id}/report.html`)).text).toContain(report.run.id);
});

test("a branch's run marks what the main branch doesn't have as new", async () => {
  const { get, run, rewriteCancel } = await aRunProject();
  rewriteCancel(crashing("request.day === 2").replace("day + 0", "day + 1"));
  const { text } = await get(`/runs/${(await run({ pullRequest: 3 })).run.id}`);
  expect(text).toMatch(/cancel crashes.* New on this branch Open Violation .*already in the baseline Question/);
});

test("Run again repeats the run's cases and seed", async () => {
  const { get, post, run, store } = await aRunProject();
  const { html } = await get(`/runs/${(await run({ cases: 33, seed: 0 })).run.id}`);
  const form = html.match(/<form method="post" action="\/runs">.*?<\/form>/s)[0];
  const fields = [...form.matchAll(/name="(\w+)" value="([^"]*)"/g)].map(([, name, value]) => [name, value]);
  const id = (await post("/runs", fields)).headers.get("Location").split("/").at(-1);
  expect(requireRun(store, id).plan).toMatchObject({ comparison: "default", cases: 33, seed: 0 });
});

test("a count of cases may have commas only between its thousands", async () => {
  const { post, store } = await aRunProject();
  for (const cases of ["1,5", "1.000", "1,0000", ","]) {
    const { status, html, text } = await post("/runs", { cases });
    expect([status, text]).toEqual([400, expect.stringContaining(`"${cases}" won't do for the cases`)]);
    expect(html).toContain(`value="${cases}"`);
  }
  const id = (await post("/runs", { cases: " 1,500 " })).headers.get("Location").split("/").at(-1);
  expect(requireRun(store, id).plan.cases).toBe(1500);
});

test("a token for branches gets no button that would start or stop a run of the main branch", async () => {
  const { get, store, config, report } = await aRunProject();
  const headers = bearer(createToken(store, "pull-requests", ["read", "trigger"], true));
  const [onMain, onBranch] = [{}, { pullRequest: 1 }].map((request) => createRun(store, config, request));
  for (const path of ["/runs", `/runs/${report.run.id}`, `/runs/${onMain}`]) {
    expect((await get(path)).text).toMatch(/Start a run|Run again|Cancel the run/);
    expect((await get(path, { headers })).text).not.toMatch(/Start a run|Run again|Cancel the run/);
  }
  expect((await get(`/runs/${onBranch}`, { headers })).text).toContain("Cancel the run");
});

test("runs are found by pull request, branch, commit or schedule, and the schedules are shown", async () => {
  const project = await aRunProject({ service: { schedules: { night: { cron: "30 2 * * *" } } } });
  const { get, store, config } = project;
  createRun(store, config, { pullRequest: 12, branch: "fix-yen", commit: "ABCDEF0123" });
  createRun(store, config, { branch: "spike" });
  for (const day of ["01", "02"]) await startDueRuns(createServices(project), new Date(`2126-01-${day}T12:00:00Z`));
  const found = async (query) =>
    [...(await get(`/runs?${query}`)).text.matchAll(/Run (\d): /g)].map(([, n]) => n).join();
  for (const query of ["pullRequest=12", "branch=fix-yen", "from=%2312", "from=12", "from=abcdef0", "from=fix-yen"])
    expect(await found(query), query).toBe("2");
  expect([await found("branch=spike"), await found("schedule=night"), await found("from=1")]).toEqual(["3", "4", ""]);
  expect((await get("/runs")).text).toContain("night Run 4 Queued 3 Jan 2126, 02:30 UTC");
  expect(JSON.parse((await get("/api/runs?schedule=night")).html).items).toMatchObject([{ schedule: "night" }]);
});

test("a pull request's run is compared with the main branch's, and each side is named", async () => {
  const { get, run } = await aRunProject();
  await run({ commit: "1111111aaa" });
  await run({ pullRequest: 5 });
  const { run: own } = await run({ pullRequest: 6, commit: "2222222bbb" });
  for (const path of [linkTo(await get(`/runs/${own.id}`), "Compare with the main branch"), "/runs/compare"])
    expect((await get(path)).text).toContain("Finding Run 2 main at 1111111 Run 4 pull request 6 at 2222222");
});

test("a finding is no longer seen only in a run that tested it again", async () => {
  const { get, run, store, config, report, rewriteCancel } = await aRunProject();
  const compared = async (before, after) => (await get(`/runs/compare?before=${before}&after=${after}`)).text;
  const cancelled = createRun(store, config, {});
  cancelRun(store, cancelled);
  rewriteCancel(`export default () => ({ error: { kind: "unsupported", message: "Not today." } });`);
  const { run: unanswered, verdict } = await run();
  expect(verdict).toBe("inconclusive");
  for (const id of [cancelled, unanswered.id]) {
    expect(await compared(report.run.id, id)).toContain(`${DAY_QUESTION} Not judged`);
    expect(await compared(id, report.run.id)).toContain(`${DAY_QUESTION} Not judged before`);
  }
  expect(await compared(cancelled, unanswered.id)).not.toContain("Neither run has any");

  rewriteCancel(crashing("request.day === 2"));
  const { run: branch } = await run({ pullRequest: 1 });
  rewriteCancel(dayCounter());
  const { run: mended } = await run();
  expect(await compared(branch.id, mended.id)).toMatch(/cancel crashes[^.]*\. Not seen, and not retested/);
  expect(await compared(report.run.id, mended.id)).toContain(`${DAY_QUESTION} No longer seen`);
});

test("a finding has not appeared or gone between the runs of two comparisons", async () => {
  const agents = ["cancel", "switch"];
  const { get, run } = await aRunProject({ comparisons: { default: { agents }, other: { agents } } });
  await run({ comparison: "other" });
  const { text } = await get("/runs/compare");
  expect(text).toMatch(/Only in other.*Only in default/);
  expect(text).not.toMatch(/Appeared|Not seen/);
});

test("a case's page says who broke which rule, by the rulings of its run's time", async () => {
  const { get, run, report, folder } = await aRunProject();
  const [{ id, firstCase }] = report.findings;
  await warmLedgerdiff(folder, "rule", id, "--value", "used", "--reason", "It is in the contract.");
  const { run: later, findings } = await run();
  const breach = findings.find(({ kind }) => kind === "violation");
  const page = await get(linkTo(await get(`/runs/${later.id}/findings/${breach.id}/cases`), `Case ${firstCase}`));
  expect(page.text).toContain(`What this case shows cancel breaks the ruling on "${DAY_QUESTION}"`);
  expect(page.text).toContain("At fault");
  expect(page.text).toContain("It needs the database that holds this run");
  expect((await get(`/runs/${report.run.id}/cases/${firstCase}`)).text).toContain(`this case shows ${DAY_QUESTION}`);
});

test("an agent that never answered is not said to follow no known policy", async () => {
  const cancel = 'export default () => ({ error: { kind: "unsupported", message: "Not yet." } });';
  const { get, report } = await aRunProject({ cancel, policy: { rounding: "half-up" } });
  const { text } = await get(`/runs/${report.run.id}`);
  expect(text).toContain("Gave no answer");
  expect(text).not.toMatch(/no known policy/i);
});

test("a customer's id is on its run's page and not on the finding's, whichever was drawn first", async () => {
  const { folder, run, get } = await aRunProject();
  const casesFile = join(folder, "cases.jsonl");
  const customer = { id: "cus_real_one", currency: "USD", timeZone: "UTC" };
  writeFileSync(casesFile, JSON.stringify(aCase({ id: "sub_real_one", customer })));
  const report = await run({ casesFile });
  const finding = `/findings/${report.findings[0].id}`;
  expect((await get(`/runs/${report.run.id}${finding}`)).text).toContain("cus_real_one");
  const { status, text } = await get(finding);
  expect([status, text.includes("cus_real_one")]).toEqual([200, false]);
});
