import { isDeepStrictEqual } from "node:util";
import { charts } from "../billing/chart.js";
import { readLedger } from "../billing/ledger.js";
import { anonymous } from "../cases/anonymous.js";
import type { Case } from "../cases/case.js";
import { type Role, roles } from "../cases/request.js";
import { sameTotals } from "../checks/diff.js";
import type { Policy, Ruled } from "../policy/dimensions.js";
import { completePolicy } from "../policy/fit.js";
import { amountsIn } from "../policy/layout.js";
import { predict } from "../policy/match.js";
import { termsOf } from "../policy/terms.js";
import type { RulingOf } from "./ruling.js";

type Pin = RulingOf<"pin">;

export function pinnedLedger({ expected, example }: Pin, role: Role) {
  const entries = expected[role];
  return entries && readLedger(entries, charts.standard, example.case.currencyDecimals);
}

/** The right charge, where the pin says what that is. */
export function pinnedCharge(pin: Pin, defers = false): number | undefined {
  const ledger = pinnedLedger(pin, "proration");
  return pin.charge ?? (ledger && amountsIn({ case: pin.example.case, role: "proration", ledger }, defers).charge);
}

/** Whether the rulings give the two roles different credits on this case, so that neither role's says what the other's is. */
export function rolesDiffer(subject: Case, ruled: Ruled, otherwise: Partial<Policy> = {}): boolean {
  const [first, second] = roles.map(
    (role) => predict(completePolicy(ruled[role], otherwise), termsOf(subject), role).credit,
  );
  return first !== second;
}

export function onOneCase(one: Pin, other: Pin): boolean {
  const [first, second] = [one, other].map(({ example: { case: subject } }) =>
    JSON.parse(JSON.stringify({ ...(one.findingId || other.findingId ? anonymous(subject) : subject), id: "" })),
  );
  return isDeepStrictEqual(first, second);
}

/** Whether no code could satisfy both. */
export function pinsContradict(one: Pin, other: Pin, ruled: Ruled): boolean {
  if (!onOneCase(one, other)) return false;
  const ledgers = (pin: Pin) => roles.map((role) => pinnedLedger(pin, role));
  const [first, second] = [ledgers(one), ledgers(other)];
  if (first.some((ledger, at) => ledger && second[at] && !sameTotals(ledger, second[at]))) return true;
  if (
    (one.charge ?? other.charge) !== undefined &&
    new Set([one, other].flatMap((pin) => pinnedCharge(pin) ?? [])).size > 1
  )
    return true;
  const credits = [first, second].map((byRole) => byRole.map((ledger, role) => (ledger ?? byRole[1 - role])?.credit));
  return !rolesDiffer(one.example.case, ruled) && !isDeepStrictEqual(credits[0], credits[1]);
}
