import { type Chart, charts } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import { readLedger } from "../billing/ledger.js";
import type { Case } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import { ledgerProperties } from "./ledger-properties.js";

/** What is wrong with one agent's entries for one case under any policy, by property. Empty if all is well. */
export function brokenProperties(
  role: Role,
  subject: Case,
  entries: Entry[],
  chart: Chart = charts.standard,
): Record<string, string> {
  const agent = { name: "agent", role, chart, stateful: false, paid: false, simulated: false };
  const ledger = readLedger(entries, chart, subject.currencyDecimals);
  const broken = ledgerProperties.flatMap(({ name, statement, check }) => {
    const result = check({ agent, case: subject, entries, ledger, schedule: undefined, trace: undefined });
    return result === true || result === undefined ? [] : [[name, result || statement]];
  });
  return Object.fromEntries(broken);
}
