import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPolicyFile } from "../../../src/config/policy-file.js";
import { approvedRulings, listRulings } from "../../../src/store/rulings.js";
import { dayCounter } from "../../support/triage.js";
import { aRunProject, seenOn } from "./visit.js";

const used = { choice: "value:used", reason: "A day begun is a day used." };
const unused = { choice: "value:unused", reason: "Support promises the day back." };

test("of two reviewers who rule at once the second is told, and can then overrule knowingly", async () => {
  const { signedIn, finding, store } = await aRunProject();
  const [lead, controller] = [await signedIn("finance-lead"), await signedIn("controller")];
  await lead.post(`${finding}/rulings`, used);

  const told = await controller.post(`${finding}/rulings`, unused);
  expect(told.status).toBe(409);
  expect(told.text).toContain("finance-lead ruled on this while you were reading Yes, so it earns no credit.");
  expect(told.text).toContain(unused.reason);
  expect(listRulings(store)).toHaveLength(1);

  await controller.post(`${finding}/rulings`, [...Object.entries(unused), ...seenOn(told)]);
  const [first, second] = approvedRulings(store);
  expect(second).toMatchObject({ author: "controller", values: { cancellation: "unused" }, supersedes: [first.id] });
  expect((await lead.get(finding)).text).toMatch(/a credit\. In force.*controller.*No longer in force.*finance-lead/);
});

test("under second approval a ruling counts only once someone else approves it", async () => {
  const project = await aRunProject({ service: { secondApproval: true } });
  const { signedIn, finding, store } = project;
  const [lead, controller] = [await signedIn("finance-lead"), await signedIn("controller")];
  expect((await project.post(`${finding}/rulings`, used)).status).toBe(401);
  await lead.post(`${finding}/rulings`, used);
  const review = `/rulings/${listRulings(store)[0].id}/review`;

  expect((await lead.post(review, { verdict: "approve" })).text).toContain("someone else must approve it");
  expect(approvedRulings(store)).toEqual([]);
  expect((await controller.get("/")).text).toContain("1 ruling is waiting for approval");

  await controller.post(review, { verdict: "approve" });
  expect((await lead.get("/specification")).text).toMatch(/How we prorate.*finance-lead.*approved by controller/);
});

test("a form that is refused saves nothing, says why, and keeps what was typed", async () => {
  const { post, finding, store } = await aRunProject();
  const accept = { choice: "accept", reason: "<b>Until</b> the audit.", until: "2099-01-01" };
  const refused = [
    [{ ...used, reason: "  " }, "Give a reason"],
    [{ reason: accept.reason }, "Choose one of the answers"],
    [{ ...used, choice: "value:sometimes" }, "sometimes"],
    [{ ...accept, until: "2020-01-01" }, "has already passed"],
    [{ ...accept, percent: "120" }, "is not a percentage"],
  ];
  for (const [fields, why] of refused) {
    const reply = await post(`${finding}/rulings`, fields);
    expect(reply).toMatchObject({ status: 400, text: expect.stringContaining(why) });
    expect(reply.text).toContain(fields.reason.trim());
  }
  expect(listRulings(store)).toEqual([]);
});

test("an accepted finding leaves the inbox and lets the run pass, until the acceptance is withdrawn", async () => {
  const { get, post, finding, store, run } = await aRunProject();
  await post(`${finding}/rulings`, { choice: "accept", until: "2099-01-01", percent: "100", reason: "Next quarter." });
  expect((await get("/specification")).text).toContain("Accepted until 1 Jan 2099, on up to 100% of cases, by up to");
  expect((await get("/")).text).toContain("No finding is open, but the main branch has not passed");
  expect((await run()).verdict).toBe("pass");
  expect((await get("/")).text).toContain("Nothing needs your attention");

  await post(`/rulings/${listRulings(store)[0].id}/withdraw`, { reason: "It can't wait." });
  expect((await run()).verdict).toBe("fail");
});

test("an unexplained finding is ruled on by saying which agent is right for its case", async () => {
  const cancel = dayCounter({ slip: "(cycleDays === 29 ? -1 : 0)" });
  const { get, post, finding, report, store } = await aRunProject({ cancel });
  const { kind, example } = report.findings[0];
  expect(kind).toBe("unexplained");
  expect((await get(finding)).text).toMatch(/nearest case where it doesn't happen.*switch is right for this case/);

  await post(`${finding}/rulings`, { choice: "pin:switch", reason: "February is no different." });
  const credit = approvedRulings(store)[0].expected.proration.find(({ account }) => account === "unused_time_credit");
  expect(credit.debit).toBe(example.amounts.switch.credit);
  expect((await get("/specification")).text).toContain("Cases with a known right answer");
});

test("what both agents do fails no run until it is ruled wrong", async () => {
  const cancel = dayCounter({ slip: "(rest(plan) < 500 ? -rest(plan) : 0)" });
  const agents = {
    cancel: { role: "cancellation", module: "./cancel.mjs" },
    switch: { role: "proration", module: "./cancel.mjs" },
  };
  const { get, post, finding, report, run } = await aRunProject({ cancel, agents });
  await post(`${finding}/rulings`, { choice: "value:wrong", reason: "Every credit is owed." });
  expect((await get(finding)).text).toContain("Ruled on, and waiting for a fix");
  expect([report.verdict, (await run()).verdict]).toEqual(["pass", "fail"]);
});

test("the downloaded policy file holds another database to the ruling", async () => {
  const { get, post, finding, folder } = await aRunProject();
  await post(`${finding}/rulings`, used);
  writeFileSync(join(folder, "policy.json"), (await get("/specification/policy.json")).html);
  const rulings = readPolicyFile(join(folder, "policy.json"));
  const { findings } = await (await aRunProject()).run({ rulings });
  expect(findings).toContainEqual(expect.objectContaining({ kind: "violation", agent: "cancel" }));
});

test("no agent is said to follow a ruling that no run has tested", async () => {
  const { get, post, finding } = await aRunProject();
  await post(`${finding}/rulings`, used);
  const { text } = await get("/specification");
  expect(text).toContain("Not tested yet in default");
  expect(text).not.toContain("Follows the ruling");
});

test("a ruling that only the policy file has is shown as such, and can be overruled", async () => {
  const { get, post, finding, folder, run } = await aRunProject({ policyFile: "policy.json" });
  const values = { cancellation: "used", proration: "used" };
  const filed = { id: "r_1", kind: "decision", dimension: "effectiveDay", values, supersedes: [] };
  const rulings = [{ ...filed, author: "controller", reason: used.reason, at: "2026-01-01T00:00:00Z" }];
  writeFileSync(join(folder, "policy.json"), JSON.stringify({ rulings }));
  const shown = await get(finding);
  expect(shown.text).toContain("controller 1 Jan 2026 as the policy file has it");

  await post(`${finding}/rulings`, [...Object.entries(unused), ...seenOn(shown)]);
  expect((await run()).findings[0]).toMatchObject({ kind: "violation", agent: "switch" });
});

test("a ruling that would contradict the configuration is refused", async () => {
  const { post, finding, store } = await aRunProject({ policy: { effectiveDay: "used" } });
  expect((await post(`${finding}/rulings`, unused)).text).toContain("The configuration gives another answer");
  expect(listRulings(store)).toEqual([]);
});

test("a finding that only a branch has is ruled on from that branch's run, and stays out of the inbox", async () => {
  const { get, post, run, rewriteCancel } = await aRunProject({ cancel: dayCounter() });
  rewriteCancel(dayCounter({ extraDays: 1 }));
  const { run: branch, findings } = await run({ pullRequest: 4 });
  const finding = `/findings/${findings[0].id}`;
  expect((await get(`/runs/${branch.id}${finding}`)).headers.get("Location")).toBe(`${finding}?run=${branch.id}`);
  expect((await get(finding)).text).toMatch(/Only pull request 4 has this finding.*Make a ruling/);
  expect((await get("/")).text).toContain("Nothing needs your attention");

  await post(`${finding}/rulings`, { choice: "accept", until: "2099-01-01", reason: "It ships with new terms." });
  expect((await get(finding)).text).toContain("Nothing to decide");
  expect((await run({ pullRequest: 4 })).verdict).toBe("pass");
});
