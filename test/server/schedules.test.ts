import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { abandonRun, cancelRun } from "../../src/runs/ownership.js";
import { notify } from "../../src/server/notify.js";
import { checkSchedules, scheduleStates, startDueRuns } from "../../src/server/schedules.js";
import { listFindings, saveFinding } from "../../src/store/findings.js";
import { openJobs } from "../../src/store/jobs.js";
import { agentSource, anApp, aProject, aService, openProject, until } from "../support/service.js";

const withNight = (night) => aProject({ service: { schedules: { night } } });

async function aNight(night = { cron: "30 2 * * *", timeZone: "Europe/Berlin" }) {
  const app = await anApp(withNight(night));
  /** The runs that are waiting after the schedule has been looked at, at this time. */
  const at = async (time) => {
    await startDueRuns(app.services, new Date(time));
    return openJobs(app.store).map((job) => job.runId);
  };
  return { ...app, at };
}

async function aWebhook() {
  const hook = { posts: [], status: 200, url: "" };
  const server = createServer(async (request, response) => {
    const { text } = await json(request);
    if (hook.status === 200) hook.posts.push(text);
    response.writeHead(hook.status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(hook, { url: `http://127.0.0.1:${server.address().port}/secret` });
}

test("a schedule runs at its time in its zone, never beside its last run, and once after downtime", async () => {
  const { at, store, services } = await aNight();
  expect(await at("2027-07-01T00:00:00Z")).toEqual([]);
  expect(await at("2027-07-01T00:29:59Z")).toEqual([]);
  const [first] = await at("2027-07-01T00:30:00Z");
  expect(openJobs(store)).toMatchObject([{ lane: "sweep" }]);
  expect(await at("2027-07-02T00:31:00Z")).toEqual([first]);

  cancelRun(store, first);
  const [catchUp] = await at("2027-07-09T12:00:00Z");
  cancelRun(store, catchUp);
  expect(await at("2027-07-09T12:00:01Z")).toEqual([]);
  expect(scheduleStates(services)[0].nextAt).toBe("2027-07-10T00:30:00.000Z");
});

test.each([
  ["skip", "2027-03-27T22:00:00Z"],
  ["repeat", "2027-10-30T22:00:00Z"],
])("a night on which the clocks %s its hour has one run", async (_, evening) => {
  const { at, store } = await aNight();
  let runs = 0;
  for (let minutes = 0; minutes < 480; minutes += 5) {
    for (const id of await at(Date.parse(evening) + minutes * 60_000)) {
      cancelRun(store, id);
      runs++;
    }
  }
  expect(runs).toBe(1);
});

test.each([
  { cron: "every night" },
  { cron: "0 0 31 2 *" },
  { cron: "0 2 * * *", timeZone: "Europe/Berlim" },
  { cron: "0 2 * * *", comparison: "nightly" },
])("the schedule %j is refused at the start", async (night) => {
  const { config } = await openProject(withNight(night));
  expect(() => checkSchedules(config)).toThrow(/service\.schedules\.night/);
});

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
