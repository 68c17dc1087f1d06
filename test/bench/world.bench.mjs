// Fault schedules a second, and how soon each planted fault is caught.
// node test/bench/world.bench.mjs [schedules] [seeds]
import { join } from "node:path";
import { createJiti } from "jiti";
import { defaultFeatures } from "../../build/cases/features/index.js";
import { caseAt } from "../../build/cases/generate.js";
import { playScenario } from "../../build/checks/world/play-scenario.js";
import { scheduleAt, simplerSchedules } from "../../build/world/schedule.js";
import { cli, pathTo, scratchFolder, timed } from "./support.mjs";

const [schedules = 20_000, seeds = 20] = process.argv.slice(2).map(Number);
const SCHEDULES_ALLOWED = 300;
const jiti = createJiti(import.meta.url, { interopDefault: false });
const { hunter, pairWith } = await jiti.import("../gallery/world/hunt.ts");
const { planted } = await jiti.import("../gallery/world/planted.ts");
const { otherDesigns } = await jiti.import("../gallery/world/other-designs.ts");
const product = { caseAt, defaultFeatures, playScenario, scheduleAt, simplerSchedules };
const { failures, find, shrink } = hunter(product);

async function perSecond(count, work) {
  const start = performance.now();
  const findings = await work();
  return `${Math.round((count * 1000) / (performance.now() - start))} a second, ${findings} findings`;
}

async function wholeRun(count) {
  const args = ["run", "stateful", "--cases", count, "--seed", 1, "--db", join(scratchFolder(), "runs.db"), "--json"];
  const { stdout } = await timed([cli, ...args.map(String)], { cwd: pathTo(""), exits: [0, 1] });
  return JSON.parse(stdout).findings.length;
}

async function countOf(findings) {
  let found = 0;
  for await (const _ of findings) found++;
  return found;
}

for (const count of [Math.min(SCHEDULES_ALLOWED, schedules), schedules]) {
  console.log(`${count} schedules, whole process, stored: ${await perSecond(count, () => wholeRun(count))}`);
  const few = Math.min(count, 4000);
  console.log(
    `  baseline, ${few} in one thread with nothing stored: ${await perSecond(few, () => countOf(failures(pairWith(), 1, few)))}`,
  );
}

// These have no gate, and don't book other people's refunds.
const plain = hunter(product, {});
const few = Math.min(schedules, 4000);
for (const [name, design] of Object.entries(otherDesigns)) {
  const agent = { ...design, restarted: design };
  const found = await countOf(plain.failures({ cancellation: agent, proration: agent }, 2, few));
  console.log(`A correct agent that ${name}: ${found} findings in ${few} schedules`);
}

// The baseline has neither the systematic schedules nor the aim at upgrades.
const sampling = hunter({ ...product, scheduleAt: (seed, index) => scheduleAt(seed, 2 * index + 1001) });
const rows = {};
for (const [name, { parts, property, faults }] of Object.entries(planted)) {
  const pair = pairWith(parts);
  const row = { caught: 0, latest: 0, shrunk: 0, "baseline, seed 1": 0 };
  for (let seed = 1; seed <= seeds; seed++) {
    const failure = await find(pair, property, seed, SCHEDULES_ALLOWED);
    if (!failure) continue;
    row.caught++;
    row.latest = Math.max(row.latest, failure.index + 1);
    if ((await shrink(pair, failure)).faults.length === faults) row.shrunk++;
  }
  const sampled = await sampling.find(pair, property, 1, SCHEDULES_ALLOWED);
  rows[name] = { ...row, "baseline, seed 1": sampled ? sampled.index + 1 : "missed" };
}
console.log(`Of ${seeds} seeds: caught within ${SCHEDULES_ALLOWED} schedules, and shrunk to the fewest faults`);
console.table(rows);
const always = Object.values(rows).filter(({ caught, shrunk }) => caught === seeds && shrunk === seeds);
console.log(`${always.length} of ${Object.keys(rows).length} planted faults were caught and shrunk on every seed.`);
