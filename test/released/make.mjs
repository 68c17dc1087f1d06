// Usage: node test/released/make.mjs PATH_TO_THE_RELEASE/dist/cli/main.js
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import Database from "better-sqlite3";

const here = fileURLToPath(new URL(".", import.meta.url));
const main = resolve(process.argv[2]);
const folder = realpathSync(mkdtempSync(join(tmpdir(), "ledgerdiff-")));
cpSync(join(here, "project"), folder, { recursive: true });

function ledgerdiff(line, env = {}) {
  const args = [main, ...line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ""))];
  const options = { cwd: folder, encoding: "utf8", env: { LEDGERDIFF_AUTHOR: "finance", ...env } };
  const { status, stdout, stderr } = spawnSync(process.execPath, args, options);
  if (status !== 0 && status !== 1) throw new Error(`${line}: exit ${status}\n${stdout}${stderr}`);
  return line.includes("--json") ? JSON.parse(stdout) : stdout.trim();
}

const runs = [];
function run(line, env) {
  runs.push(ledgerdiff(`run ${line} --json`, env));
  return runs.at(-1).findings;
}
const ofKind = (findings, kind) => findings.find((finding) => finding.kind === kind).id;

run("open --branch main --commit 1111111");
run("open --pull-request 7 --branch sterling --commit 2222222", { FLAWS: "day,crash,yen,waver,account" });

for (const { id } of run("accepted")) ledgerdiff(`accept ${id} --until 2099-12-31 --reason "Known, and small"`);
run("accepted");

run("fixed", { FLAWS: "day,crash,yen,waver" });
run("fixed");

run("regressed");
run("regressed", { FLAWS: "" });
run("regressed");

const asked = run("ruled");
const question = ofKind(asked, "question");
const mistaken = ledgerdiff(`rule ${question} --value unused --comparison ruled --reason "A first guess" --json`);
ledgerdiff(`withdraw ${mistaken.id} --reason "The terms say otherwise"`);
ledgerdiff(`rule ${question} --value used --comparison ruled --reason "The day of the change is used"`);
ledgerdiff(`pin ${ofKind(asked, "unexplained")} --agent right --comparison ruled --reason "Yen are exact"`);
run("ruled");

run("own-cases --cases-file cases.csv");
const token = ledgerdiff("token create ci --role read trigger");
ledgerdiff("policy export policy.json");

const apart = (line) => ledgerdiff(`run ${line} --db :memory: --json`);
ledgerdiff("record steady --cases 30 --out recording.jsonl");
const known = {
  token,
  runs: runs.map(outline),
  findings: ledgerdiff("findings --json"),
  rulings: ledgerdiff("rulings --all --json").map(({ id, kind, state }) => ({ id, kind, state })),
  whole: outline(apart("--report baseline.json --bundle whole.json.gz")),
  taped: outline(apart("taped --cases-file recording.jsonl")),
  model: outline(apart("model --cases 4 --record replies")),
};
known.findings = known.findings.map(({ id, kind, status, comparison }) => ({ id, kind, status, comparison }));
for (const index of [1, 2]) apart(`--cases 600 --run-key night --shard ${index}/2 --bundle shard-${index}.json.gz`);
known.merged = outline(ledgerdiff("merge shard-1.json.gz shard-2.json.gz --db :memory: --json"));

function outline({ run: { id, comparison, pullRequest }, verdict, totals, findings }) {
  const statuses = Object.fromEntries(findings.map((finding) => [finding.id, `${finding.kind} ${finding.status}`]));
  return { id, comparison, pullRequest, verdict, totals, statuses };
}

const samples = join(here, "samples");
rmSync(samples, { recursive: true, force: true });
mkdirSync(samples);
const database = new Database(join(folder, ".ledgerdiff/ledgerdiff.db"));
database.prepare("update runs set plan = replace(plan, ?, '/project')").run(folder);
database.exec("vacuum");
database.close();
writeFileSync(join(samples, "ledgerdiff.db.gz"), gzipSync(readFileSync(database.name), { level: 9 }));
writeFileSync(join(samples, "known.json"), `${JSON.stringify(known, null, 2)}\n`);
const files = "policy.json baseline.json recording.jsonl replies whole.json.gz shard-1.json.gz shard-2.json.gz";
const stateful = `--config "${resolve(main, "../../../ledgerdiff.config.json")}"`;
ledgerdiff(`record cancel-stateful ${stateful} --cases 142 --seed 1 --out faults.jsonl`);
writeFileSync(join(samples, "faults.jsonl.gz"), gzipSync(readFileSync(join(folder, "faults.jsonl")), { level: 9 }));
for (const name of files.split(" ")) cpSync(join(folder, name), join(samples, name), { recursive: true });
rmSync(folder, { recursive: true });
