// A whole run of two Python `command` agents, against a bare pipe that sends the same requests to the same programs.
// node test/bench/commands.bench.mjs [cases…]
import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { defaultFeatures } from "../../dist/cases/features.js";
import { caseAt } from "../../dist/cases/generate.js";
import { requestFor } from "../../dist/cases/request.js";

const IN_FLIGHT = 256;
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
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

function pipe(requests) {
  const child = spawn(command[0], command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
  let sent = 0;
  let answered = 0;
  const send = (count) => {
    const lines = requests.slice(sent, sent + count).map((request) => `${JSON.stringify({ id: ++sent, request })}\n`);
    child.stdin.write(lines.join(""));
  };
  send(IN_FLIGHT * 2);
  return new Promise((resolve) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      JSON.parse(line);
      if (++answered === requests.length) resolve(child.stdin.end());
      else if (answered % IN_FLIGHT === 0) send(IN_FLIGHT);
    });
  });
}

async function rate(cases, work) {
  const startedAt = performance.now();
  await work();
  return Math.round((cases * 1000) / (performance.now() - startedAt));
}

const folder = mkdtempSync(join(tmpdir(), "ledgerdiff-bench-"));
const agent = { role: "cancellation", command };
writeFileSync(join(folder, "ledgerdiff.config.json"), JSON.stringify({ agents: { first: agent, second: agent } }));
const settings = { features: defaultFeatures };
const figures = [];
for (const cases of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [10_000, 200_000]) {
  const requests = Array.from({ length: cases }, (_, index) => requestFor("cancellation", caseAt(settings, 1, index)));
  const bare = await rate(cases, () => Promise.all([pipe(requests), pipe(requests)]));
  // It exits 0 only if every case matched.
  const run = [path("../../dist/cli/main.js"), "run", "--cases", String(cases), "--seed", "1"];
  const whole = await rate(cases, () => promisify(execFile)(process.execPath, run, { cwd: folder }));
  figures.push({
    cases,
    "ledgerdiff run, cases/s": whole,
    "bare pipe, cases/s": bare,
    share: `${Math.round((100 * whole) / bare)}%`,
  });
}
console.table(figures);
rmSync(folder, { recursive: true });
