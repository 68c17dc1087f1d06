import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCalls } from "../../../../src/store/chunks.js";
import { searchRuns } from "../../../../src/store/search.js";
import { bin, ledgerdiff, start } from "../../../support/cli.js";
import {
  agentSource,
  aProject,
  aService,
  openProject,
  outcomeOf,
  spawnService,
  until,
} from "../../../support/service.js";

const isCalled = (folder) => () => existsSync(join(folder, "called"));

test("a run killed on the command line resumes, and repeats no paid call that had finished", async () => {
  const first = `globalThis.calls = (globalThis.calls ?? 0) + 1;
  if (globalThis.calls > 12) fs.writeFileSync(beside("called"), "");
  while (globalThis.calls > 12 && !fs.existsSync(beside("go"))) await new Promise((wake) => setTimeout(wake, 50));
  fs.appendFileSync(beside("bill"), context.attemptId + "\\n");`;
  const agents = { new: { role: "cancellation", module: "./new.mjs", paid: true, timeoutMs: 120_000 } };
  const project = () => aProject({ agents, files: { "new.mjs": agentSource({ extraDays: 1, first }) } });
  const { folder, store, write } = await openProject(project());
  const args = ["run", "--cases", "30", "--seed", "7", "--concurrency", "1", "--json"];
  const running = start(folder, process.execPath, [bin, ...args]);
  await until(isCalled(folder));
  running.child.kill("SIGKILL");
  await running.done;
  expect(readCalls(store, searchRuns(store).items[0].id).size).toBe(12);

  write("go");
  const resumed = await ledgerdiff(folder, "resume", "--json");
  const calm = await openProject(project());
  calm.write("go");
  expect(outcomeOf(resumed.json)).toEqual(outcomeOf((await ledgerdiff(calm.folder, ...args)).json));
  const billed = (where) => readFileSync(join(where, "bill"), "utf8").split("\n").length;
  expect([resumed.code, billed(folder)]).toEqual([1, billed(calm.folder)]);
  expect(await ledgerdiff(folder, "resume")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no interrupted/),
  });
});

test("a trigger waits through a restart of the service, and exits with the verdict", async () => {
  const { folder, write } = await openProject();
  const service = await spawnService(folder);
  const trigger = start(folder, process.execPath, [bin, "trigger", "held", "--url", service.url, "--json"]);
  await until(isCalled(folder));
  service.child.kill("SIGTERM");
  expect((await service.done).code).toBe(0);
  write("go");
  await spawnService(folder, { port: Number(new URL(service.url).port) });
  const { code, stdout } = await trigger.done;
  expect([code, JSON.parse(stdout).totals.matched]).toEqual([0, 10]);
  expect((await ledgerdiff(folder, "trigger", "default", "--url", service.url)).code).toBe(1);
  expect((await ledgerdiff(folder, "trigger", "nothing", "--url", service.url)).code).toBe(2);
  for (const line of service.output.stderr.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("msg");
});

test("interrupting a trigger cancels its run", async () => {
  const { folder, url, api } = await aService();
  const trigger = start(folder, process.execPath, [bin, "trigger", "held", "--url", url]);
  await until(isCalled(folder));
  trigger.child.kill("SIGINT");
  expect((await trigger.done).code).toBe(130);
  const [{ id }] = (await api("/api/runs")).body.items;
  expect((await api(`/api/runs/${id}?waitSeconds=90`)).body.run.status).toBe("cancelled");
});

test("a run that filled the disk on the command line says so, and resumes once there is room", async () => {
  const { folder } = await openProject();
  const command = [process.execPath, bin, "run", "agreeing", "--cases", "100000"];
  const full = await start(folder, "sh", ["-c", 'ulimit -f 2048; exec "$@"', "sh", ...command]).done;
  expect(full).toMatchObject({ code: 2, stderr: expect.stringMatching(/disk is full/) });
  const { json } = await ledgerdiff(folder, "resume", full.stderr.match(/resume (\w+)/)[1], "--json");
  expect(json).toMatchObject({ verdict: "pass", totals: { matched: 100_000 } });
});
