// How long 50 readers wait, with mismatches stored: beside a bare HTTP server, an idle service, and one with a run going.
// Usage: node test/bench/service.bench.mjs [cases = 1000000] [seconds = 8]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { closeStore, openStore } from "../../dist/store/database.js";

const [cases = 1_000_000, seconds = 8] = process.argv.slice(2).map(Number);
const READERS = 50;
const root = fileURLToPath(new URL("../..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "ledgerdiff-bench-"));
const [config, db] = [join(folder, "ledgerdiff.config.json"), join(folder, "bench.db")];
const agents = {
  cancel: { role: "cancellation", module: join(root, "agents/cancel.ts") },
  switch: { role: "proration", module: join(root, "agents/switch.ts") },
};
writeFileSync(config, JSON.stringify({ agents, mismatchesMax: cases }));

const children = [];
async function listening(...args) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return String((await once(child.stdout, "data"))[0]).match(/http:\S+/)[0];
}

/** Each reader asks again as soon as it is answered. */
async function read(name, url, paths, isOver = () => false) {
  const agent = new Agent({ keepAlive: true });
  const times = [];
  let errors = 0;
  const ask = (path) =>
    new Promise((resolve) => {
      const request = get(url + path, { agent }, (reply) => reply.resume().on("end", () => resolve(reply.statusCode)));
      request.on("error", () => resolve(0));
    });
  const startMs = performance.now();
  async function reader(_, turn) {
    while (performance.now() - startMs < seconds * 1000 && !isOver()) {
      const askedMs = performance.now();
      if ((await ask(paths[turn++ % paths.length]())) !== 200) errors++;
      times.push(performance.now() - askedMs);
    }
  }
  await Promise.all(Array.from({ length: READERS }, reader));
  agent.destroy();
  times.sort((a, b) => a - b);
  const at = (share) => `${times[Math.floor(share * (times.length - 1))].toFixed(0)} ms`;
  const rate = Math.round((times.length * 1000) / (performance.now() - startMs));
  console.log(`${name}: median ${at(0.5)}, p95 ${at(0.95)}, max ${at(1)}, ${rate} requests/s, ${errors} errors`);
}

try {
  const bare = `require("http").createServer((_, r) => r.end("x".repeat(8000))).listen(0, "127.0.0.1", function () {
    console.log("http://127.0.0.1:" + this.address().port) })`;
  await read("bare node:http, 8 kB replies", await listening("-e", bare), [() => "/"]);

  const bin = join(root, "dist/cli/main.js");
  const url = await listening(bin, "serve", "--config", config, "--db", db, "--port", "0", "--log-level", "warn");
  const api = async (path, body) =>
    (await fetch(`${url}/api/${path}`, body && { method: "POST", body: JSON.stringify(body) })).json();
  const { run, findings } = await api("runs?waitSeconds=280", { cases, seed: 1 });
  const store = openStore(db);
  console.log(`${store.$client.prepare("select count(*) from mismatches").pluck().get()} mismatches stored`);
  closeStore(store);

  const [{ id }] = findings;
  const somewhere = () => `cursor=${Math.floor(Math.random() * cases)}:${id}`;
  const paths = [
    () => "/api/runs",
    () => `/api/runs/${run.id}`,
    () => "/api/findings?status=open",
    () => `/api/findings/${id}`,
    () => `/api/runs/${run.id}/mismatches?${somewhere()}`,
    () => `/api/runs/${run.id}/mismatches?findingId=${id}&currency=EUR&${somewhere()}`,
    // A filter that nothing meets is the most work.
    () => `/api/runs/${run.id}/mismatches?currency=XXX`,
  ];
  await read("API, idle", url, paths);

  const going = (await api("runs", { cases, seed: 2 })).run.id;
  let hasEnded = false;
  const ending = api(`runs/${going}?waitSeconds=280`).then(() => (hasEnded = true));
  await read(`API, with a run of ${cases} going`, url, [...paths, () => `/api/runs/${going}`], () => hasEnded);
  const pages = ["/", "/runs", `/runs/${run.id}`, `/findings/${id}`].map((path) => () => path);
  if (!hasEnded) await read("pages, with that run going", url, pages, () => hasEnded);
  const { totals } = await api(`runs/${going}/cancel`, {});
  console.log(`The run did ${totals.cases} cases meanwhile`);
  await ending;
} finally {
  await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
  rmSync(folder, { recursive: true, force: true });
}
