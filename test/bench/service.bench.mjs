// How long 50 readers wait, with mismatches stored: beside a bare HTTP server, an idle service, and one with a run going.
// Usage: node test/bench/service.bench.mjs [cases = 1000000] [seconds = 4]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent, get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { closeStore, openStore } from "../../build/store/database.js";
import { cli, pathTo, scratchFolder } from "./support.mjs";

const [cases = 1_000_000, seconds = 4] = process.argv.slice(2).map(Number);
const READERS = 50;
const folder = scratchFolder();
const [config, db] = [join(folder, "ledgerdiff.config.json"), join(folder, "bench.db")];
const agents = {
  cancel: { role: "cancellation", module: pathTo("agents/cancel.ts") },
  switch: { role: "proration", module: pathTo("agents/switch.ts") },
};
writeFileSync(config, JSON.stringify({ agents, mismatchesMax: cases }));

const children = [];
async function listening(...args) {
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return String((await once(child.stdout, "data"))[0]).match(/http:\S+/)[0];
}

/** Each reader asks again as soon as it is answered. */
async function read(name, url, paths) {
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
    while (performance.now() - startMs < seconds * 1000) {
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

  const url = await listening(cli, "serve", "--config", config, "--db", db, "--port", "0", "--log-level", "warn");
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
  ];
  const pages = [
    ...["/", "/runs", "/specification", `/runs/${run.id}`].map((path) => () => path),
    ...findings.map((finding) => () => `/findings/${finding.id}`),
    () => `/runs/${run.id}/findings/${id}/cases?${somewhere()}`,
  ];
  await read("API, idle", url, paths);
  await read("pages, idle", url, pages);

  /** The readers, while one more client asks for something long, over and over. */
  async function beside(what, list, path, init) {
    const over = new AbortController();
    const reading = read(what, url, list).finally(() => over.abort());
    try {
      for (;;) await (await fetch(url + path, { ...init, signal: over.signal })).body.pipeTo(new WritableStream());
    } catch (error) {
      if (!over.signal.aborted) throw error;
    }
    await reading;
  }
  for (const [name, list] of Object.entries({ API: paths, pages })) {
    const going = (await api("runs", { cases, seed: 2 })).run.id;
    while ((await api(`runs/${going}`)).totals.cases === 0) await sleep(50);
    await read(`${name}, with a run of ${cases} going`, url, list);
    const { totals } = await api(`runs/${going}/cancel`, {});
    console.log(`  the run had done ${totals.cases} cases by then`);
    await api(`runs/${going}?waitSeconds=280`);
  }
  const ruling = { kind: "decision", dimension: "effectiveDay", value: "used", reason: "The terms say so." };
  await beside("API, with a ruling being previewed", paths, "/api/rulings/preview", {
    method: "POST",
    body: JSON.stringify(ruling),
  });
  await beside("API, with a filter that nothing meets", paths, `/api/runs/${run.id}/mismatches?currency=XXX`);
  await beside("API, with the CSV being downloaded", paths, `/runs/${run.id}/mismatches.csv`);
} finally {
  await Promise.all(children.map((child) => child.kill() && once(child, "exit")));
}
