import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { executeRun } from "../../src/runs/execute.js";
import { abandonRun } from "../../src/runs/ownership.js";
import { notify } from "../../src/server/notify.js";
import { saveAnnouncedKeys } from "../../src/store/announcements.js";
import { listFindings, saveFinding } from "../../src/store/findings.js";
import { warmLedgerdiff } from "../support/cli.js";
import { agentSource, anApp, aProject, aService, until } from "../support/service.js";
import { aNight } from "./night.js";

/** `beforeAnswering` runs once a post has been taken. */
async function aWebhook() {
  const hook = { posts: [], status: 200, url: "", beforeAnswering() {} };
  const server = createServer(async (request, response) => {
    const { text } = await json(request);
    if (hook.status === 200) hook.posts.push(text);
    await hook.beforeAnswering();
    response.writeHead(hook.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(hook, { url: `http://127.0.0.1:${server.address().port}/secret` });
}

/** `tell` looks for news twice, since the second look must find none. */
async function withWebhook(app) {
  const hook = await aWebhook();
  const tell = async (now = undefined) => {
    for (const _ of [1, 2]) await notify(app.services, hook.url, "", now);
  };
  const openings = () => hook.posts.flatMap((post) => post.split("\n")).map((line) => line.split(":")[0]);
  return { ...app, hook, tell, openings };
}

test("a finding is announced when it is new and when it regresses, once each, and never for a branch", async () => {
  const { services, run, write } = await anApp();
  const hook = await aWebhook();
  const tell = () => notify(services, hook.url, "https://ledgerdiff.example.com");
  const runAndTell = (request) => run(request).then(tell);

  await runAndTell({ branch: "feature" });
  expect(hook.posts).toEqual([]);
  hook.status = 500;
  await expect(runAndTell()).rejects.toThrow(/^The webhook answered 500\.$/);
  hook.status = 200;
  await tell();
  await runAndTell();
  for (const extraDays of [0, 1]) {
    write("new.mjs", agentSource({ extraDays }));
    await runAndTell();
  }
  expect(hook.posts).toEqual([
    expect.stringMatching(/^New in default: Does the day .* <https:\/\/ledgerdiff.example.com\/findings\/\w+\|Open>$/),
    expect.stringMatching(/^Regressed in default/),
  ]);
});

test("an agent's words can't mention a channel or make a link", async () => {
  const { services, store, run } = await anApp();
  await run();
  const [row] = listFindings(store);
  saveFinding(store, { ...row, finding: { ...row.finding, title: "<!channel> & @all" } });
  const hook = await aWebhook();
  await notify(services, hook.url, "");
  expect(hook.posts[0]).toContain("&lt;!channel&gt; &amp; @\u200ball");
});

test("a night that is held up, or fails, is announced", async () => {
  const { at, store, services } = await aNight();
  const hook = await aWebhook();
  await at("2027-07-01T00:00:00Z");
  const [runId] = await at("2027-07-01T01:00:00Z");
  await notify(services, hook.url, "", new Date("2027-07-02T01:00:00Z"));
  abandonRun(store, runId, "failed", "The key was refused.");
  await notify(services, hook.url, "");
  await notify(services, hook.url, "");
  expect(hook.posts).toEqual([
    expect.stringContaining("its last run is still going"),
    expect.stringContaining('"night" failed to run: The key was refused.'),
  ]);
});

test("a running service keeps its schedule and posts what the run found", async () => {
  const hook = await aWebhook();
  vi.stubEnv("TEST_WEBHOOK", hook.url);
  const service = { schedules: { often: { cron: "* * * * * *", cases: 20 } }, webhookUrlEnv: "TEST_WEBHOOK" };
  const { url } = await aService(aProject({ service }));
  await until(() => hook.posts.some((text) => text.includes(`count as used? <${url}/findings/`)));
  expect(hook.posts.join().match(/New in default/g)).toHaveLength(1);
});

test("a finding whose ruling is withdrawn is not new again, and regresses once after each fix", async () => {
  const { run, folder, write, tell, openings } = await withWebhook(await anApp());
  const command = async (...args) => {
    const result = await warmLedgerdiff(folder, ...args, "--reason", "The terms.");
    expect(result.code, result.stderr).toBe(0);
    await tell();
    return result.stdout.match(/r_\w+/)[0];
  };
  const ruleAndWithdraw = async () => command("withdraw", await command("rule", "effectiveDay", "--value", "used"));
  await run().then(() => tell());
  await ruleAndWithdraw();
  expect(openings()).toEqual(["New in default"]);

  for (const extraDays of [0, 1, 0, 1]) {
    write("new.mjs", agentSource({ extraDays }));
    await run().then(() => tell());
  }
  await ruleAndWithdraw();
  await run().then(() => tell());
  expect(openings()).toEqual(["New in default", "Regressed in default", "Regressed in default"]);
});

async function anAcceptedFinding() {
  const app = await withWebhook(await anApp());
  const [{ id }] = (await app.run()).findings;
  const accept = { kind: "acceptance", findingId: id, until: "2099-01-01", reason: "Fixed next quarter." };
  expect((await app.api("/api/rulings", accept)).status).toBe(201);
  async function runWhenExpired() {
    vi.setSystemTime("2099-02-01");
    onTestFinished(() => void vi.useRealTimers());
    await app.run();
  }
  return { ...app, id, runWhenExpired };
}

test("an acceptance that lapses is announced once, as that", async () => {
  const { tell, hook, runWhenExpired } = await anAcceptedFinding();
  await tell();
  for (const _ of [1, 2]) await runWhenExpired().then(() => tell());
  expect(hook.posts).toEqual([
    expect.stringMatching(/^No longer accepted in default: Its acceptance expired on 2099-/),
  ]);
});

test("what version 0.1 announced is not announced again", async () => {
  const { id, store, tell, hook, runWhenExpired } = await anAcceptedFinding();
  await runWhenExpired();
  saveAnnouncedKeys(store, new Set([`finding ${id} open`]));
  await tell();
  expect(hook.posts).toEqual([]);

  const night = await withWebhook(await aNight());
  await night.at("2027-07-01T00:00:00Z");
  const [runId] = await night.at("2027-07-01T01:00:00Z");
  abandonRun(night.store, runId, "failed", "The key was refused.");
  saveAnnouncedKeys(night.store, new Set([`schedule night ${runId}`]));
  await night.tell();
  expect(night.hook.posts).toEqual([]);
});

test("a fix while the webhook is down doesn't hide the next regression", async () => {
  const { run, write, tell, hook, openings } = await withWebhook(await anApp());
  const runWith = (extraDays) => {
    write("new.mjs", agentSource({ extraDays }));
    return run();
  };
  for (const extraDays of [1, 0, 1]) await runWith(extraDays).then(() => tell());
  hook.status = 503;
  write("twin.mjs", agentSource({ extraDays: 1 }));
  await run({ comparison: "agreeing" });
  await expect(runWith(0).then(() => tell())).rejects.toThrow("503");
  hook.status = 200;
  await runWith(1).then(() => tell());
  expect(openings()).toEqual(["New in default", "Regressed in default", "Regressed in default", "New in agreeing"]);
});

test.each([
  ["after 12 seconds", 12_000, undefined],
  ["never", 200_000, new Promise(() => {})],
])("a webhook that takes a post and answers %s gets it once", async (_, waitMs, answer) => {
  const { run, tell, hook, openings } = await withWebhook(await anApp());
  await run();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  hook.beforeAnswering = () => {
    vi.advanceTimersByTime(waitMs);
    return answer;
  };
  await tell();
  expect(openings()).toEqual(["New in default"]);
});

test("a post is not repeated while the database can't note it", async () => {
  const { run, store, tell, openings } = await withWebhook(await anApp());
  await run();
  store.$client.exec("create trigger refuse before insert on announcements begin select raise(abort, 'No room.'); end");
  for (const _ of [1, 2]) await expect(tell()).rejects.toThrow();
  store.$client.exec("drop trigger refuse");
  await tell();
  expect(openings()).toEqual(["New in default"]);
});

test("an agent that won't load is announced once, and again only after a night on which it did", async () => {
  const night = await aNight({ cron: "0 2 * * *", comparison: "agreeing" });
  const { at, store, config, write, tell, openings } = await withWebhook(night);
  await at("2027-07-01T00:00:00Z");
  const told = [];
  // Each night's run starts before the last one's end has been seen, as when they overrun.
  let [runId] = await at("2027-07-01T02:00:00Z");
  for (const [day, loads] of [false, false, false, true, false, false].entries()) {
    write("twin.mjs", loads ? agentSource() : "export default (");
    const now = new Date(`2027-07-0${day + 2}T02:00:00Z`);
    await tell(now);
    await executeRun(store, config, runId).catch(() => {});
    [runId] = await at(now);
    await tell(now);
    told.push(openings().length);
  }
  expect(told).toEqual([1, 1, 1, 1, 2, 2]);
  expect(new Set(openings())).toEqual(new Set(['The schedule "night" failed to run']));
});

test("a published night with a shard missing is announced once, however it was merged, and a branch's never", async () => {
  const service = await aService();
  const { tell, hook } = await withWebhook(await anApp(service.folder));
  const runner = aProject();
  const publish = ["--publish", service.url];
  const shard = (key, index, ...more) =>
    warmLedgerdiff(runner, "run", "agreeing", "--cases", "192", "--run-key", key, "--shard", `${index}/3`, ...more);
  const close = async (key) => {
    const { code } = await warmLedgerdiff(runner, "merge", "--comparison", "agreeing", "--run-key", key, ...publish);
    await tell();
    return code;
  };

  await shard("branch", 1, "--branch", "fix", ...publish);
  expect(await close("branch")).toBe(3);
  for (const [index, code] of [3, 3, 0].entries()) {
    await shard("night", index + 1, ...publish);
    expect(await close("night")).toBe(code);
  }
  await shard("files", 1, "--bundle", "1.json.gz");
  await shard("files", 2, "--bundle", "2.json.gz");
  expect((await warmLedgerdiff(runner, "merge", "1.json.gz", "2.json.gz", ...publish)).code).toBe(3);
  await tell();
  expect(hook.posts).toEqual(
    [64, 128].map((cases) => expect.stringContaining(`agreeing did not test everything: Only ${cases} of 192 cases`)),
  );
});
