// Whole runs of two `command` agents and of two `url` agents, each against a bare loop that sends the same requests.
// node test/bench/commands.bench.mjs [scale]
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { Agent, request as post } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { defaultFeatures } from "../../build/cases/features/index.js";
import { caseAt } from "../../build/cases/generate.js";
import { requestFor } from "../../build/cases/request.js";
import { cli, pathTo, scratchFolder, timed } from "./support.mjs";

const scale = Number(process.argv[2] ?? 1);
const PIPE_BATCH = 256;
const POSTS_IN_FLIGHT = 16;

// It does as little as it can, so that our own cost shows.
const agentSource = `
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    request = message["request"]
    plan, days = request["plan"], request["cycleDays"]
    credit = plan["unitAmount"] * plan["seats"] * (days - request["day"]) // days
    entries = [{"account": "unused_time_credit", "debit": credit}, {"account": "customer_balance", "credit": credit}]
    print(json.dumps({"id": message["id"], "entries": entries}), flush=True)
`;
const command = ["python3", "-c", agentSource];

function barePipe(requests) {
  const child = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
  let sent = 0;
  let answered = 0;
  const send = (count) => {
    const lines = requests.slice(sent, sent + count).map((request) => `${JSON.stringify({ id: ++sent, request })}\n`);
    child.stdin.write(lines.join(""));
  };
  send(PIPE_BATCH * 2);
  return new Promise((resolve) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      JSON.parse(line);
      if (++answered === requests.length) resolve(child.stdin.end());
      else if (answered % PIPE_BATCH === 0) send(PIPE_BATCH);
    });
  });
}

async function barePosts(url, requests) {
  const agent = new Agent({ keepAlive: true });
  const left = requests.values();
  async function work() {
    for (const request of left) {
      const [response] = await once(post(url, { method: "POST", agent }).end(JSON.stringify({ request })), "response");
      await json(response);
    }
  }
  await Promise.all(Array.from({ length: POSTS_IN_FLIGHT }, work));
  agent.destroy();
}

async function compare(connection, bare, size) {
  const cases = Math.ceil(size * scale);
  const settings = { features: defaultFeatures };
  const requests = Array.from({ length: cases }, (_, index) => requestFor("cancellation", caseAt(settings, 1, index)));
  const startedMs = performance.now();
  await Promise.all([bare(requests), bare(requests)]);
  const bareSeconds = (performance.now() - startedMs) / 1000;

  const cwd = scratchFolder();
  const agent = { role: "cancellation", ...connection };
  writeFileSync(join(cwd, "ledgerdiff.config.json"), JSON.stringify({ agents: { first: agent, second: agent } }));
  // It exits 0 only if every case matched.
  const { seconds } = await timed([cli, "run", "--cases", String(cases), "--seed", "1"], { cwd });
  return {
    agents: Object.keys(connection)[0],
    cases,
    "ledgerdiff run, cases/s": Math.round(cases / seconds),
    "bare loop, cases/s": Math.round(cases / bareSeconds),
    share: `${Math.round((100 * bareSeconds) / seconds)}%`,
  };
}

const rows = [];
if (spawnSync(command[0], ["--version"]).error) console.log("There is no python3, so commands are not measured.");
else for (const size of [10_000, 200_000]) rows.push(await compare({ command }, barePipe, size));

const service = spawn(process.execPath, [pathTo("agents/examples/http-service.mjs")], {
  env: { ...process.env, PORT: "0" },
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const [url] = /http:\S+/.exec(await once(service.stdout, "data"));
  const chart = pathTo("agents/examples/wrapper/chart.json");
  for (const size of [2000, 30_000])
    rows.push(await compare({ url, chart }, (requests) => barePosts(url, requests), size));
} finally {
  service.kill();
}
console.table(rows);
