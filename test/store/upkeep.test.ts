import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRun } from "../../src/runs/create-run.js";
import { draftRuling } from "../../src/runs/triage/rule.js";
import { recordRuling } from "../../src/runs/triage/ruling-log.js";
import { backUp } from "../../src/store/backup.js";
import { listChunks } from "../../src/store/chunks.js";
import { closeStore, openStore } from "../../src/store/database.js";
import { listFindings } from "../../src/store/findings.js";
import { searchMismatches } from "../../src/store/mismatches.js";
import { deleteRun, prunableRuns } from "../../src/store/prune.js";
import { listRulings } from "../../src/store/rulings.js";
import { isOwned, lockRun } from "../../src/store/run-lock.js";
import { requireRun } from "../../src/store/runs.js";
import { searchRuns } from "../../src/store/search.js";
import { untilWritable } from "../../src/store/write-lock.js";
import { repository, start } from "../support/cli.js";
import { openProject } from "../support/service.js";

test("pruning removes old runs, and keeps rulings, findings, their cases and the runs still needed", async () => {
  const { store, config, run } = await openProject();
  const old = await run();
  const [{ id: findingId, example }] = old.findings;
  const intent = { kind: "pin", findingId, agent: "old", author: "finance-lead", reason: "Checked by hand." };
  recordRuling(store, draftRuling(store, config, intent));
  const [evidence, branch, latest] = [await run(), await run({ branch: "b" }), await run({ branch: "b" })];
  const waiting = createRun(store, config, {});
  const before = [listRulings(store), listFindings(store)];

  expect(prunableRuns(store, 30)).toEqual([]);
  const ids = prunableRuns(store, 30, new Date(Date.now() + 31 * 86_400_000));
  expect(ids).toEqual([old.run.id, branch.run.id]);
  for (const id of ids) await deleteRun(store, id);
  expect(searchRuns(store).items.map(({ id }) => id)).toEqual([waiting, latest.run.id, evidence.run.id]);
  expect([listChunks(store, old.run.id), (await searchMismatches(store, old.run.id)).items]).toEqual([[], []]);
  expect([listRulings(store), listFindings(store)]).toEqual(before);
  expect((await run()).findings.find(({ property }) => property === "pinned-case").example.case).toEqual(example.case);
});

test("pruning keeps the main branch's latest run, however many branches have run since", async () => {
  const { store, run } = await openProject();
  const request = { comparison: "agreeing" };
  const [older] = [await run(request), await run(request), await run({ ...request, branch: "b" })];
  expect(prunableRuns(store, 30, new Date(Date.now() + 31 * 86_400_000))).toEqual([older.run.id]);
});

test("a backup taken during another's write holds what was committed, and never overwrites", async () => {
  const { store, config, folder, run } = await openProject();
  const report = await run();
  const writer = openStore(config.database);
  writer.$client.exec("begin immediate; delete from runs");
  const path = join(folder, "backups/monday.db");
  backUp(store, path);
  closeStore(writer);
  expect(() => backUp(store, path)).toThrow(/never overwrites/);
  const copy = openStore(path);
  expect(requireRun(copy, report.run.id).report).toEqual(report);
  closeStore(copy);
});

test("waiting for another's write leaves the thread free", async () => {
  const { store, config } = await openProject();
  const writer = openStore(config.database);
  writer.$client.exec("begin immediate");
  setTimeout(() => closeStore(writer), 50);
  await untilWritable(store);
  expect(writer.$client.open).toBe(false);
});

test("a run's lock is held for as long as its process lives, and no longer", async () => {
  const { store, config } = await openProject();
  const id = createRun(store, config, {});
  const script = `import { openStore } from "./build/store/database.js"; import { lockRun } from "./build/store/run-lock.js";
    const release = lockRun(openStore(process.argv[1]), "${id}"); console.log(); setInterval(() => release, 1000);`;
  const { child, done } = start(repository, process.execPath, ["--input-type=module", "-e", script, config.database]);
  await once(child.stdout, "data");
  expect([isOwned(store, id), lockRun(store, id)]).toEqual([true, undefined]);
  child.kill("SIGKILL");
  await done;
  expect(isOwned(store, id)).toBe(false);
});
