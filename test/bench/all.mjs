// Runs every benchmark in turn, or those named: npm run bench -- runs gallery
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { pathTo } from "./support.mjs";

const SUFFIX = ".bench.mjs";
const all = readdirSync(pathTo("test/bench")).flatMap((file) =>
  file.endsWith(SUFFIX) ? file.slice(0, -SUFFIX.length) : [],
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
if (chosen.some((name) => !all.includes(name))) throw new Error(`The benchmarks are: ${all.join(", ")}`);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  const { status } = spawnSync(process.execPath, [pathTo(`test/bench/${name}${SUFFIX}`)], { stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
