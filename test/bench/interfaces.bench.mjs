// What users do around a run, on a small and a large database. Commands are timed as whole processes, beside
// `ledgerdiff --version`; the library, the API and the pages within one process, beside a bare request.
// node test/bench/interfaces.bench.mjs [cases…]
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { defaultFeatures } from "../../build/cases/features/index.js";
import { caseAt } from "../../build/cases/generate.js";
import { loadConfig } from "../../build/config/load.js";
import { defaultPolicy } from "../../build/policy/dimensions.js";
import { entriesUnder } from "../../build/policy/post.js";
import { serve } from "../../build/server/serve.js";
import { closeStore, openStore } from "../../build/store/database.js";
import { compare } from "../../dist/index.js";
import { cli, median, pathTo, scratchFolder, timed } from "./support.mjs";

const folder = scratchFolder();
const configPath = pathTo("ledgerdiff.config.json");
const rows = {};

async function measure(name, cases, work, times = 3) {
  const milliseconds = [];
  for (let count = 0; count < times; count++) {
    const startedMs = performance.now();
    await work(count);
    milliseconds.push(performance.now() - startedMs);
  }
  rows[name] = { ...rows[name], [`${cases} cases, ms`]: Number(median(milliseconds).toPrecision(3)) };
}

const ledgerdiff = (...args) => timed([cli, ...args.map(String)], { cwd: folder, exits: [0, 1] });

async function request(url, body) {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${text}`);
}

async function commands(cases, db) {
  const on = (...args) => ledgerdiff(...args, "--config", configPath, "--db", db);
  const { run, findings } = JSON.parse((await on("run", "--cases", cases, "--seed", 11, "--json")).stdout);
  await measure("--version (baseline)", cases, () => ledgerdiff("--version"));
  await measure("findings", cases, () => on("findings"));
  await measure("replay FINDING", cases, () => on("replay", findings[0].id));
  await measure("replay RUN CASE", cases, () => on("replay", run.id, cases));
  await measure("explain", cases, () => ledgerdiff("explain", "cancel", "--config", configPath));
  await measure("rule --preview", cases, () => on("rule", findings[0].id, "--value", "used", "--preview"));
  await measure("report --html", cases, () => on("report", "--html", "run.html"));
  await measure("report --csv", cases, () => on("report", "--csv", "run.csv"));
  await measure("export test", cases, (count) =>
    on("export", "test", findings[0].id, "--out", `${cases}-${count}.test.mjs`),
  );
  await measure("policy export", cases, () => on("policy", "export", "policy.json"));
  await measure("policy import", cases, () => on("policy", "import", "policy.json"));
  await measure("backup", cases, (count) => ledgerdiff("backup", `${cases}-${count}.backup`, "--db", db));

  const bundles = [1, 2, 3, 4].map((shard) => `${cases}-${shard}.bundle`);
  const sharded = ["run", "--config", configPath, "--cases", cases, "--seed", 11, "--run-key", "bench"];
  const shard = (count) =>
    ledgerdiff(...sharded, "--shard", `${count + 1}/4`, "--bundle", bundles[count], "--db", `${bundles[count]}.db`);
  await measure("run --shard i/4 --bundle", cases, shard, 4);
  await measure("merge", cases, (count) =>
    ledgerdiff("merge", ...bundles, "--config", configPath, "--db", `${cases}-${count}.db`),
  );

  const settings = { features: defaultFeatures };
  const lines = Array.from({ length: cases }, (_, index) => JSON.stringify(caseAt(settings, 12, index)));
  writeFileSync(join(folder, "cases.jsonl"), lines.join("\n"));
  await measure("run --cases-file", cases, (count) =>
    ledgerdiff("run", "--cases-file", "cases.jsonl", "--config", configPath, "--db", `${cases}-file-${count}.db`),
  );
  return { run, findings };
}

async function service(cases, db, { run, findings }) {
  const bare = createServer((_, response) => response.end("ok"));
  await new Promise((listening) => bare.listen(0, "127.0.0.1", listening));
  await measure("bare request (baseline)", cases, () => request(`http://127.0.0.1:${bare.address().port}`), 21);
  bare.close();

  const store = openStore(db);
  const { url, close } = await serve({ store, config: await loadConfig(configPath), port: 0, logLevel: "error" });
  const paths = { RUN: run.id, FINDING: findings[0].id };
  for (const path of ["/api/runs/RUN", "/api/findings", "/", "/findings/FINDING", "/runs/RUN", "/specification"]) {
    await measure(`GET ${path}`, cases, () => request(url + path.replace(/[A-Z]+/, (name) => paths[name])), 21);
  }
  await measure("POST /api/runs, to its end", cases, () =>
    request(`${url}/api/runs?waitSeconds=60`, { comparison: "default", cases }),
  );
  await close();
  closeStore(store);
}

for (const cases of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [500, 200_000]) {
  const db = join(folder, `${cases}.db`);
  await service(cases, db, await commands(cases, db));
  const agent = (role, changes) => {
    const policy = { ...defaultPolicy, ...changes };
    return { role, function: (asked) => entriesUnder(policy, asked) };
  };
  const agents = { cancel: agent("cancellation", { effectiveDay: "unused" }), switch: agent("proration") };
  await measure("compare(), two functions", cases, (seed) => compare({ agents, cases, seed }));
}
console.table(rows);
