import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { caseAt } from "../../../src/cases/generate.js";
import { listChunks } from "../../../src/store/chunks.js";
import { isOwned } from "../../../src/store/run-lock.js";
import { requireRun } from "../../../src/store/runs.js";
import { bin, ledgerdiff, start } from "../../support/cli.js";
import { agentSource, aProject, aService, openProject, outcomeOf, spawnService, until } from "../../support/service.js";

const isCalled = (folder) => () => existsSync(join(folder, "called"));

test("a run whose service is killed 20 times ends with the report of an uninterrupted one", async () => {
  // The agent stalls on cases that have not been let through yet, so that the run outlasts the kills on any machine.
  const first = `globalThis.withheld ??= new Set(JSON.parse(fs.readFileSync(beside("withheld"))));
  if (globalThis.withheld.has(request.id)) await new Promise((wake) => setTimeout(wake, 120_000));`;
  const agents = { new: { role: "cancellation", module: "./new.mjs", timeoutMs: 120_000 } };
  const project = await openProject(aProject({ agents, files: { "new.mjs": agentSource({ extraDays: 1, first }) } }));
  const { folder, store } = project;
  const request = { cases: 4096, seed: 7 };
  const caseIds = Array.from({ length: request.cases }, (_, index) => caseAt({ features: [] }, request.seed, index).id);
  let id = "";
  const kills = [];
  for (let kill = 0; kill < 20; kill++) {
    project.write("withheld", JSON.stringify(caseIds.slice(256 + 192 * kill)));
    const service = await spawnService(folder);
    id ||= (await service.api("/api/runs", request)).body.run.id;
    const chunks = listChunks(store, id).length;
    // Some kills land while the runner starts, and the others once it has stored more.
    const early = kill % 3 === 2;
    if (!early) await until(() => listChunks(store, id).length > chunks);
    await sleep(Math.random() * (early ? 400 : 15));
    service.child.kill(kill % 5 === 4 ? "SIGTERM" : "SIGKILL");
    await service.done;
    await until(() => !isOwned(store, id));
    kills.push({ status: requireRun(store, id).status, chunks: listChunks(store, id).length });
  }
  expect(new Set(kills.map(({ chunks }) => chunks)).size).toBeGreaterThan(10);
  expect(kills.at(-1).status).toBe("running");

  project.write("withheld", "[]");
  const { body: resumed } = await (await spawnService(folder)).api(`/api/runs/${id}?waitSeconds=90`);
  const calm = await (await openProject()).run(request);
  expect(outcomeOf(resumed), JSON.stringify(kills)).toEqual(outcomeOf(calm));
  expect(store.$client.pragma("integrity_check", { simple: true })).toBe("ok");
}, 400_000);

test("a small run doesn't wait behind a sweep, and a second sweep does", async () => {
  const { api, folder } = await aService();
  const sweep = async () => (await api("/api/runs", { comparison: "held", cases: 6000 })).body.run.id;
  const [going, waiting] = [await sweep(), await sweep()];
  await until(isCalled(folder));
  const quick = await api("/api/runs?waitSeconds=90", { comparison: "agreeing" });
  expect(quick.body.verdict).toBe("pass");
  expect((await api(`/api/runs/${waiting}`)).body.run.status).toBe("queued");
  for (const id of [waiting, going]) {
    await api(`/api/runs/${id}/cancel`, "");
    const { body } = await api(`/api/runs/${id}?waitSeconds=90`);
    expect(body).toMatchObject({ run: { status: "cancelled" }, verdict: "inconclusive" });
  }
});

test("a run on the command line has one owner, and the service can cancel it", async () => {
  const { api, folder } = await aService();
  const running = start(folder, process.execPath, [bin, "run", "held", "--json"]);
  await until(isCalled(folder));
  const [{ id }] = (await api("/api/runs")).body.items;
  expect(await ledgerdiff(folder, "resume", id)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Another process/),
  });
  await api(`/api/runs/${id}/cancel`, "");
  const { code, stdout } = await running.done;
  expect([code, JSON.parse(stdout).run.status]).toEqual([3, "cancelled"]);
});

test("a run that kills its runner every time fails, and the service goes on", async () => {
  const { api, folder, write } = await aService(
    aProject({
      comparisons: { default: { agents: ["old", "new"], properties: ["./own.mjs"] } },
      files: { "own.mjs": "export default []" },
    }),
  );
  write(
    "own.mjs",
    `import { appendFileSync } from "node:fs"; appendFileSync("${folder}/tries", "x"); process.exit(9);`,
  );
  const { body } = await api("/api/runs?waitSeconds=90", {});
  expect(body.run).toMatchObject({ status: "failed", error: expect.stringMatching(/died 3 times.*exit code 9/) });
  expect(readFileSync(join(folder, "tries"), "utf8")).toBe("xxx");

  write("ledgerdiff.config.json", "{");
  expect((await api("/api/runs?waitSeconds=90", {})).body.run.error).toMatch(/ledgerdiff.config.json/);
});

test("a full disk fails the run with a clear message, and leaves the database whole", async () => {
  const { folder, store, run } = await openProject();
  const earlier = await run();
  // No file may grow past 2 MB, or 4 where the shell's blocks are of 1 kB.
  const service = await spawnService(folder, { prefix: "ulimit -f 4096" });
  const { body } = await service.api("/api/runs?waitSeconds=90", { cases: 1_000_000, seed: 1 });
  expect(body).toMatchObject({ verdict: "inconclusive", run: { status: "failed" } });
  expect(body.run.error).toMatch(/disk is full.*ledgerdiff prune/);
  expect((await service.api(`/api/runs/${earlier.run.id}`)).body).toEqual(earlier);
  expect(store.$client.pragma("integrity_check", { simple: true })).toBe("ok");
});
