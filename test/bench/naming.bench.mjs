// Usage: node test/bench/naming.bench.mjs
// What it costs to name a cause, beside a run of two correct agents on the same cases.
import { agentWith, correctSteps } from "../gallery/correct-agent.mjs";
import { faults } from "../gallery/faults.mjs";
import { compareAgents, featuresFor, grade } from "../gallery/run-gallery.mjs";
import { median } from "./support.mjs";

const SEEDS = [1, 2, 3];

const calls = {};
for (const [name, paid] of Object.entries({ free: false, paid: true })) {
  const costs = [];
  for (const fault of faults) {
    const settings = { features: featuresFor(fault), seed: 1, cases: 200, paid };
    const clean = await compareAgents(agentWith(), agentWith(), settings);
    const report = await compareAgents(agentWith(), agentWith(fault.steps), settings);
    const { named } = grade(fault, report);
    if (named?.asIf || named?.kind === "question") costs.push(report.extraCalls.probes - clean.extraCalls.probes);
  }
  calls[name] = { named: `${costs.length}/${faults.length}`, median: median(costs), most: Math.max(...costs) };
}
console.log("Probes that a named fault adds to a run of 200 cases");
console.table(calls);

const hashOf = (text) => [...text].reduce((hash, sign) => (hash * 31 + sign.charCodeAt(0)) % 1_000_003, 7);
const off = (step, by) => ({ [step]: (r, s) => correctSteps[step](r, s) + by(hashOf(r.id)) });
const unnameable = {
  "every credit is off": off("credit", (hash) => hash % 97),
  "a fifth of the credits are off": off("credit", (hash) => (hash % 5 ? 0 : hash % 89)),
  "every charge is off": off("charge", (hash) => hash % 97),
  "half of the charges are a unit off": off("charge", (hash) => hash % 2),
};

/** Processor time, so that a busy machine matters less. */
async function secondsOf(steps, seed) {
  const before = process.cpuUsage();
  const settings = { features: featuresFor({ needs: [] }), seed, cases: 1000 };
  const { findings } = await compareAgents(agentWith(), agentWith(steps), settings);
  const { user, system } = process.cpuUsage(before);
  return { seconds: (user + system) / 1e6, edits: findings.filter(({ asIf }) => asIf).length };
}

const times = {};
for (const [name, steps] of Object.entries({ "correct agents": {}, ...unnameable })) {
  const runs = [];
  for (const seed of SEEDS) runs.push(await secondsOf(steps, seed));
  times[name] = {
    seconds: Number(median(runs.map(({ seconds }) => seconds)).toFixed(2)),
    "edits named": runs.reduce((sum, { edits }) => sum + edits, 0),
  };
}
console.log("A run of 1,000 cases in which the search finds nothing");
console.table(times);
