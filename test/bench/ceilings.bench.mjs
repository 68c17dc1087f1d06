// Accepts a fault on one seed, and counts the other seeds on which it passes unchanged and fails at ten times the gap.
import { openProject } from "../../dist/index.js";
import { agent } from "../contract/billing.mjs";

const SEEDS = Number(process.env.SEEDS ?? 50);

const places = {
  "in yen": ({ customer }) => customer.currency === "JPY",
  "with three decimals": ({ currencyDecimals }) => currencyDecimals === 3,
  "in weekly periods": ({ period }) => period.interval === "week",
  "after an earlier change": ({ history }) => history.length > 0,
  "on one case in ten, by its id": ({ id }) => Number.parseInt(id.slice(2, 10), 16) % 10 === 0,
};
const faults = {
  "one unit short": (credit, times) => Math.max(0, credit - times),
  "25 units over": (credit, times) => credit + 25 * times,
  "rounded down to 10": (credit, times) => credit - (credit % (10 * times)),
  "2% short": (credit, times) => credit - Math.floor(credit * 0.02 * times),
  "1% over": (credit, times) => credit + Math.round(credit * 0.01 * times),
};

async function measure(place, fault, firstSeed) {
  let times = 1;
  const faulty = agent({
    adjust: ({ credit }, request) => ({ credit: place(request) ? fault(credit, times) : credit }),
  });
  const agents = {
    cancel: { role: "cancellation", function: faulty },
    switch: { role: "proration", function: agent() },
  };
  const project = await openProject({ config: { agents } });
  const { findings } = await project.run({ seed: firstSeed });
  const rulings = findings.map(({ id }) =>
    project.rule({ kind: "acceptance", findingId: id, until: "2099-01-01", author: "bench", reason: "For now." }),
  );
  project.close();
  const counts = { pass: 0, fail: 0 };
  for (let seed = 1; seed <= SEEDS; seed++) {
    for (const wanted of ["pass", "fail"]) {
      times = wanted === "pass" ? 1 : 10;
      // Only the rulings are carried over, as in CI with a policy file.
      const fresh = await openProject({ config: { agents } });
      const report = await fresh.run({ seed: firstSeed + seed, rulings });
      fresh.close();
      if (report.verdict === wanted) counts[wanted]++;
      else if (process.env.WHY)
        console.log(
          firstSeed + seed,
          wanted,
          report.findings.map((one) => [one.title, one.status, one.cases, one.lapsed].join(" | ")),
        );
    }
  }
  return { ...counts, cases: Math.max(...findings.map(({ cases }) => cases)) };
}

const pairs = Object.keys(faults).flatMap((fault) => Object.keys(places).map((place) => `${fault}, ${place}`));
for (const [at, name] of pairs.entries()) {
  if (!name.includes(process.env.ONLY ?? "")) continue;
  const [fault, place] = name.split(/, (.*)/);
  const { pass, fail, cases } = await measure(
    places[place],
    faults[fault],
    Number(process.env.FIRST_SEED ?? 1000) + 100 * at,
  );
  console.log(
    `${name} (${cases} of 1,000 cases): passes ${pass} of ${SEEDS} unchanged, fails ${fail} of ${SEEDS} at ten times`,
  );
}
