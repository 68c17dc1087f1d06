// How reliably the faults of whole lives are caught, and whether any vendor's rules raise a false alarm.
// node test/bench/lives.bench.mjs [seeds] [first seed] [lives for each preset]
import { presetNames } from "../../build/policy/presets.js";
import { compare } from "../../dist/index.js";
import { faults } from "../gallery/lives/faults.mjs";
import { allFeatures, grade, runFault } from "../gallery/lives/run-lives.mjs";
import { median } from "./support.mjs";

const [seeds, first, count] = [20, 1, 20_000].map((usual, place) => Number(process.argv[2 + place] ?? usual));
const runs = [];
for (const fault of faults) {
  for (let seed = first; seed < first + seeds; seed++) {
    const report = await runFault(fault, seed);
    const { named, steps, wrong } = grade(fault, report);
    const causes = named.filter(({ symptomOf }) => !symptomOf).length;
    runs.push({ isCaught: report.verdict === "fail" && causes > 0, steps, causes, wrong });
    if (causes !== 1 || steps > 5 || wrong.length > 0)
      console.log(`${fault.name}, seed ${seed}: ${causes} causes, ${steps} steps`, ...wrong);
  }
}
const share = (holds) => `${runs.filter(holds).length} of ${runs.length}`;
console.log(
  `Caught within 300 lives: ${share(({ isCaught }) => isCaught)}. As one cause: ${share(({ causes }) => causes === 1)}.`,
);
console.log(
  `In five steps or fewer: ${share(({ steps }) => steps <= 5)}, at a median of ${median(runs.map(({ steps }) => steps))}.`,
);
console.log(`With a finding that is wrong: ${share(({ wrong }) => wrong.length > 0)}.`);

for (const preset of count > 0 ? presetNames : []) {
  const agent = { role: "subscription", preset };
  const { findings, totals } = await compare({
    agents: { one: agent, other: agent },
    cases: { count, features: allFeatures },
    seed: first,
  });
  console.log(
    `${preset} beside itself: ${totals.matched} of ${count} lives matched, with ${findings.length} findings.`,
  );
}
