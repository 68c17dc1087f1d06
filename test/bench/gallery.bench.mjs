// Usage: node test/bench/gallery.bench.mjs [seeds] [name pattern]
// Counts, not times: the figures are the same on any machine. Twenty seeds of every fault take some minutes.
import { median } from "simple-statistics";
import { agentWith } from "../gallery/correct-agent.mjs";
import { faults } from "../gallery/faults.mjs";
import { plainSuite } from "../gallery/plain-suite.mjs";
import { featuresFor, grade, isCheckableByHand, runFault } from "../gallery/run-gallery.mjs";

const seeds = Array.from({ length: Number(process.argv[2] ?? 20) }, (_, index) => index + 1);
const chosen = faults.filter(({ name }) => new RegExp(process.argv[3] ?? "").test(name));
const CASES = 200;
/** The plain suite gets longer, so that its figure for a rare fault is a number and not just "missed". */
const PLAIN_CASES = 2000;
const MISSED = { firstCase: Number.POSITIVE_INFINITY };

async function withLedgerdiff(fault, seed) {
  const report = await runFault(fault, { seed, cases: CASES });
  const { named, spurious } = grade(fault, report);
  const finding = named ?? report.findings[0];
  if (!finding) return MISSED;
  return {
    // A fault that only a probe showed is counted as caught by the run's last case.
    firstCase: Math.min(...report.findings.map(({ firstCase }) => firstCase ?? CASES)),
    shrinkCalls: finding.shrinkCalls,
    byHand: isCheckableByHand(finding.example.case, fault),
    namedOnce: named !== undefined && spurious.length === 0,
    id: finding.id,
  };
}

function withFastCheck(fault, seed) {
  const settings = { features: featuresFor(fault), seed, cases: PLAIN_CASES };
  const caught = plainSuite(agentWith(fault.steps), agentWith(), settings);
  return caught ? { ...caught, byHand: isCheckableByHand(caught.subject, fault) } : MISSED;
}

const count = (runs, holds) => `${runs.filter(holds).length}/${runs.length}`;
const shown = (cases) => (Number.isFinite(cases) ? cases : "missed");

function figures(runs) {
  const firsts = runs.map(({ firstCase }) => firstCase).sort((a, b) => a - b);
  const caught = runs.filter((run) => run !== MISSED);
  return {
    "within 200": count(runs, ({ firstCase }) => firstCase <= CASES),
    "median case": shown(firsts[firsts.length >> 1]),
    "worst case": shown(firsts.at(-1)),
    "shrink calls": caught.length > 0 ? median(caught.map(({ shrinkCalls }) => shrinkCalls)) : "",
    "by hand": count(caught, ({ byHand }) => byHand),
  };
}

const results = [];
for (const fault of chosen) {
  const ours = [];
  for (const seed of seeds) ours.push(await withLedgerdiff(fault, seed));
  results.push({ fault, ours, plain: seeds.map((seed) => withFastCheck(fault, seed)) });
}

const idsOf = (runs) => new Set(runs.flatMap(({ id }) => id ?? [])).size;
const rows = results.map(({ fault, ours, plain }) => {
  const baseline = figures(plain);
  const pairs = Object.entries(figures(ours)).map(([name, value]) => [name, `${value} (${baseline[name]})`]);
  const naming = { "named once": count(ours, ({ namedOnce }) => namedOnce), ids: idsOf(ours) };
  return [fault.name, { ...Object.fromEntries(pairs), ...naming }];
});
console.log(`${chosen.length} planted faults, ${seeds.length} seeds: ledgerdiff (plain fast-check)`);
console.table(Object.fromEntries(rows));

const totals = {};
for (const [name, some] of Object.entries({ all: results, rare: results.filter(({ fault }) => fault.rare) })) {
  const ours = some.flatMap((result) => result.ours);
  totals[`${name}, ledgerdiff`] = {
    ...figures(ours),
    "named once": count(ours, ({ namedOnce }) => namedOnce),
    "one id": count(some, (result) => idsOf(result.ours) === 1),
  };
  totals[`${name}, plain fast-check`] = figures(some.flatMap(({ plain }) => plain));
}
console.table(totals);
