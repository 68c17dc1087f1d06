import { readEntries } from "../../src/adapters/entries.js";
import { charts } from "../../src/billing/chart.js";
import { defaultFeatures } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { requestFor } from "../../src/cases/request.js";
import { Tallier } from "../../src/checks/tally.js";
import { diagnose } from "../../src/diagnosis/diagnose.js";

/** Functions as the agents of a comparison, with no store or adapter. One that returns no list gives an observation. */
export function comparisonOf(functions, { roles = ["cancellation", "proration"], ruled = {}, ...settings } = {}) {
  const agents = functions.map((_, place) => ({ name: `agent${place}`, role: roles[place], chart: charts.standard }));
  const observe = (place, subject, afresh) => {
    const reply = functions[place](requestFor(roles[place], subject), { afresh });
    return Array.isArray(reply) ? readEntries(reply) : reply;
  };
  const record = (subject, places) => ({
    case: subject,
    observations: agents.map((_, place) => (places?.includes(place) === false ? [] : [observe(place, subject)])),
  });
  const criteria = {
    agents,
    settings: { features: defaultFeatures, ...settings },
    ruled: { cancellation: ruled, proration: ruled },
    own: [],
    ignoreFields: [],
    compare: "ledger",
  };
  const asker = {
    ask: async (scenarios, { places }) => scenarios.map((one) => record(one.case, places)),
    askAfresh: async (place, scenario) => observe(place, scenario.case, true),
    mostlyTimesOut: () => false,
  };
  return { criteria, asker, record };
}

/** The diagnosis of a run of 400 cases. */
export async function diagnosisOf(functions, options) {
  const { criteria, asker, record } = comparisonOf(functions, options);
  const cases = Array.from({ length: 400 }, (_, index) => record(caseAt(criteria.settings, 1, index)));
  const run = {
    plan: { ...criteria, comparison: "default", seed: 1, cases: cases.length, trials: 1 },
    tally: async (expectations) => new Tallier(expectations, { own: [], rowsMax: 48, full: [] }).add(0, cases).tally,
    casesNumbered: (numbers) => numbers.map((number) => cases[number - 1]),
  };
  return diagnose({ cases: cases.slice(0, 256), run }, criteria, asker);
}

/** A cause as "kind agent what conditions". */
export const causeText = ({ kind, agent, dimension, property, subject, conditions = [] }) =>
  [kind, agent, dimension ?? property ?? subject, ...conditions.map(({ name }) => name)]
    .filter((part) => part !== undefined)
    .join(" ");

export const causesIn = ({ state }) => [...state.tally.causes.values()].map(({ cause }) => causeText(cause)).sort();
