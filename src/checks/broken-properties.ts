import { type Chart, charts } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import { readGiven, type Stated } from "../billing/stated.js";
import type { Case } from "../cases/case.js";
import type { Role } from "../cases/request.js";
import { ledgerProperties } from "./ledger-properties.js";

/** What is wrong with one agent's entries or amounts for one case under any policy, by property. Empty if all is well. */
export function brokenProperties(
  role: Role,
  subject: Case,
  answer: Entry[] | Partial<Record<"credit" | "charge", number | string>> | Stated,
  chart: Chart = charts.standard,
): Record<string, string> {
  const agent = { name: "agent", role, chart, stateful: false, paid: false, simulated: false };
  const entries = Array.isArray(answer) ? answer : [];
  const amounts = Array.isArray(answer) ? undefined : "net" in answer ? answer : { credit: 0, charge: 0, ...answer };
  const read = readGiven({ entries, amounts }, chart, subject.currencyDecimals);
  const broken = ledgerProperties.flatMap(({ name, statement, check, onAmounts }) => {
    if (amounts && !onAmounts) return [];
    const result = check({ agent, case: subject, entries, ...read, schedule: undefined, trace: undefined });
    return result === true || result === undefined ? [] : [[name, result || statement]];
  });
  return Object.fromEntries(broken);
}
