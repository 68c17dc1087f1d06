import type { Entry } from "../../billing/entry.js";
import { formatInstant } from "../../billing/instant.js";
import { moneyOf } from "../../cases/case.js";
import { goingAhead } from "../../cases/features/talk.js";
import { differingInstants, invoiceAt } from "../../cases/life/invoice.js";
import { isLife, type Life, oneStep, type Step } from "../../cases/life/life.js";
import type { OperationRole } from "../../cases/request.js";
import { alike } from "../../checks/alike.js";
import type { Answer } from "../../checks/answer.js";
import { causeKey, HOUSE_RULE, type Mismatch } from "../../checks/cause.js";
import { sameTotals } from "../../checks/diff.js";
import type { ExpectedOfAgent } from "../../checks/expectations.js";
import type { Witness } from "../../checks/finding.js";
import { answerAt } from "../../checks/judge.js";
import { billedBy } from "../../checks/life/billed.js";
import { defaultPolicy } from "../../policy/dimensions.js";
import { hasCharge } from "../../policy/layout.js";
import { isNet, netOf, predict } from "../../policy/match.js";
import { termsOf } from "../../policy/terms.js";
import {
  firstRefusedApart,
  pinnedAmounts,
  pinnedCharge,
  pinnedInvoices,
  pinnedLedger,
  rolesDiffer,
} from "../../rulings/pins.js";
import type { Ruling, RulingOf } from "../../rulings/ruling.js";
import type { Observation, Recorded, Scenario } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";

/** A case whose answer a ruling gives: a pin's, or a witness of a house rule. */
export interface HeldCase {
  ruling: RulingOf<"pin" | "behaviour">;
  scenario: Scenario | Witness;
  recorded?: Recorded | undefined;
}

type Breach = Omit<Mismatch, "cause">;

/** A ruling says what is due once the change is made, so the customer must not turn it down. */
const carriedThrough = <Held extends Scenario>(held: Held): Held =>
  isLife(held.case) || !held.case.talk?.declines ? held : { ...held, case: goingAhead(held.case) };

export function heldCases(live: Ruling[]): HeldCase[] {
  return live.flatMap((ruling): HeldCase[] => {
    if (ruling.kind === "pin") return [{ ruling, scenario: carriedThrough(ruling.example) }];
    return ruling.kind === "behaviour" && ruling.intended
      ? ruling.witnesses.map((scenario) => ({ ruling, scenario: carriedThrough(scenario) }))
      : [];
  });
}

/** A pin for the other role binds only the credit, and not even that where the rulings set the roles apart. */
function breachOfPin(
  { state: { criteria } }: Diagnosis,
  pin: RulingOf<"pin">,
  agent: ExpectedOfAgent,
  answer: Answer | undefined,
): Breach | undefined {
  const subject = oneStep(pin.example.case);
  const role = agent.profile.role as OperationRole;
  const money = (amount: number) => moneyOf(subject, amount);
  const own = pinnedAmounts(pin, role, agent.fit.defers);
  const pinned = own ?? pinnedAmounts(pin, role === "proration" ? "cancellation" : "proration");
  if (!own && pinned?.credit === undefined) return undefined;
  const isApart = !own && rolesDiffer(subject, criteria.ruled, agent.yardstick);
  const charge = hasCharge(role, subject) ? pinnedCharge(pin, agent.fit.defers) : own?.charge;

  if (isNet(answer?.shows) || pinned?.credit === undefined) {
    // What the pin leaves unsaid is as the agent's policy gives it.
    const due = predict(agent.yardstick ?? defaultPolicy, termsOf(subject), role);
    const net = own?.net ?? (charge ?? due.charge) - (isApart ? due.credit : (pinned?.credit ?? 0));
    const gap = answer ? net - netOf(answer.observed) : 0;
    return answer && gap === 0 ? undefined : { gap, message: `The right net is ${money(net)}.` };
  }
  const ownAmounts = answer?.departure?.inCredit || answer?.made ? answer.due : answer?.observed;
  const credit = (isApart ? ownAmounts?.credit : undefined) ?? pinned.credit;
  if (!answer || answer.observed.credit !== credit)
    return { gap: answer ? answer.observed.credit - credit : 0, message: `The right credit is ${money(credit)}.` };

  if (charge !== undefined && answer.observed.charge !== charge)
    return { gap: charge - answer.observed.charge, message: `The right charge is ${money(charge)}.` };
  const ledger = pinnedLedger(pin, role);
  if (!ledger || answer.stated || criteria.compare === "net" || sameTotals(answer.ledger, ledger)) return undefined;
  const lines = (pin.expected[role] as Entry[]).map(
    ({ account, debit, credit }) => `${debit ? "debit" : "credit"} ${account} ${money(Number(debit || credit))}`,
  );
  return { gap: 0, message: `The right entries are: ${lines.join(", ")}.` };
}

/** Only the first invoice that differs is named: the later ones may follow from it. */
function breachOfPinnedLife(
  { state: { criteria } }: Diagnosis,
  pin: RulingOf<"pin">,
  life: Life,
  { profile }: ExpectedOfAgent,
  observation: Observation,
): Breach | undefined {
  const billed = observation.outcome === "answered" ? billedBy(observation, profile.chart, life) : undefined;
  if (!billed?.isLegible) return { gap: 0, message: "It gave no invoices that can be read." };
  const pinned = (pinnedInvoices(pin) ?? []).map((one) => ({ ...one, isNet: one.isNet || criteria.compare === "net" }));
  const given = billed.invoices.map((one) => ({ ...one, isNet: one.isNet || criteria.compare === "net" }));
  const [at] = differingInstants(pinned, given);
  if (at !== undefined) {
    const [right, own] = [invoiceAt(pinned, at), invoiceAt(given, at)];
    const money = (amount: number) => moneyOf(life, amount);
    const amounts = !right
      ? "nothing"
      : right.isNet
        ? `a net of ${money(netOf(right))}`
        : `a credit of ${money(right.credit)} and a charge of ${money(right.charge)}`;
    const gap = (right ? netOf(right) : 0) - (own ? netOf(own) : 0);
    return { gap, message: `At ${formatInstant(at)} it should bill ${amounts}.` };
  }
  const step = firstRefusedApart(pin.expected.subscription?.refused, billed.refused);
  if (step === undefined) return undefined;
  const { operation, at: when } = life.steps[step] as Step;
  return {
    gap: 0,
    message: `It should ${billed.refused.includes(step) ? "not " : ""}refuse the "${operation}" at ${when}.`,
  };
}

/** A later ruling may change what is due, and the house rule must then do the same to that. */
function breachOfHouseRule(
  { case: subject, amounts }: Witness,
  { profile }: ExpectedOfAgent,
  answer: Answer | undefined,
  ways: string[],
): Breach | undefined {
  const seen = Object.hasOwn(amounts, profile.name) ? amounts[profile.name] : undefined;
  for (const name of ["credit", "charge"] as const) {
    if (!seen || (seen.given[name] === seen.due[name] && !ways.includes(name))) continue;
    const then = { due: seen.due[name], given: seen.given[name] };
    const given = answer?.observed[name];
    const due = answer?.match?.expected[name] ?? then.due;
    if (given !== undefined && (then.given === then.due ? given === due : alike(then, { due, given }))) continue;
    const gap = ((given ?? then.given) - then.given) * (name === "credit" ? 1 : -1);
    const [what, right] = isNet(answer?.shows) ? ["net", netOf(seen.given)] : [name, then.given];
    return { gap, answer: HOUSE_RULE, message: `Under the house rule the ${what} is ${moneyOf(subject, right)}.` };
  }
  return undefined;
}

/** Each agent whose answer to a held case is not the ruled one, once for each ruling. */
export function brokenHolds(diagnosis: Diagnosis, held: HeldCase[]): { mismatch: Mismatch; recorded: Recorded }[] {
  const { agents, intended } = diagnosis.expectations;
  const broken = new Map<string, { mismatch: Mismatch; recorded: Recorded }>();
  for (const { ruling, scenario, recorded } of held) {
    if (!recorded) continue;
    const { answers, mismatches } = diagnosis.judge.judge(recorded);
    // An amount that the rule left alone is its business only if the rule is now blamed for it.
    const ways = mismatches.flatMap((one) => (intended.includes(causeKey(one.cause)) && one.ways) || []);
    for (const agent of agents) {
      const observation = recorded.observations[agent.place]?.[0];
      if (observation?.outcome !== "answered" && observation?.outcome !== "fault") continue;
      const answer = answerAt(answers, agent.place);
      const breach =
        ruling.kind !== "pin"
          ? breachOfHouseRule(scenario as Witness, agent, answer, ways)
          : isLife(scenario.case)
            ? breachOfPinnedLife(diagnosis, ruling, scenario.case, agent, observation)
            : breachOfPin(diagnosis, ruling, agent, answer);
      const cause = { kind: "pin", agent: agent.place, rulingId: ruling.id } as const;
      if (!breach || broken.has(causeKey(cause))) continue;
      const message = `${breach.message} ${ruling.kind === "pin" ? "Pinned" : "Ruled"} because: ${ruling.reason}`;
      broken.set(causeKey(cause), { mismatch: { ...breach, cause, message }, recorded });
    }
  }
  return [...broken.values()];
}
