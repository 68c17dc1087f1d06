import { moneyOf } from "../cases/case.js";
import { alike } from "../checks/alike.js";
import { causeKey, type Hit } from "../checks/cause.js";
import { sameTotals } from "../checks/diff.js";
import type { Witness } from "../checks/finding.js";
import type { AgentLens } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { emptyBucket, noteHit } from "../checks/tally.js";
import { hasCharge } from "../policy/layout.js";
import { pinnedCharge, pinnedLedger, rolesDiffer } from "../rulings/pins.js";
import type { Ruling, RulingOf } from "../rulings/ruling.js";
import type { Recorded, Scenario } from "../world/observation.js";
import type { Lead } from "./assemble.js";
import { HOUSE_RULE } from "./describe.js";
import type { Inquiry } from "./inquiry.js";

/** A case whose answer a ruling gives: a pin's, or a witness of a house rule. */
export interface HeldCase {
  ruling: RulingOf<"pin" | "behaviour">;
  scenario: Scenario | Witness;
  recorded?: Recorded | undefined;
}

type Breach = Omit<Hit, "cause">;

export function heldCases(live: Ruling[]): HeldCase[] {
  return live.flatMap((ruling): HeldCase[] => {
    if (ruling.kind === "pin") return [{ ruling, scenario: ruling.example }];
    return ruling.kind === "behaviour" && ruling.intended
      ? ruling.witnesses.map((scenario) => ({ ruling, scenario }))
      : [];
  });
}

/** A pin for the other role binds only the credit, and not even that where the rulings set the roles apart. */
function breachOfPin(
  { standard }: Inquiry,
  pin: RulingOf<"pin">,
  agent: AgentLens,
  reading: Reading | undefined,
  departs: boolean,
): Breach | undefined {
  const { case: subject } = pin.example;
  const { role } = agent.profile;
  const money = (amount: number) => moneyOf(subject, amount);
  const own = pinnedLedger(pin, role);
  const ledger = own ?? pinnedLedger(pin, role === "proration" ? "cancellation" : "proration");
  const isApart = !own && rolesDiffer(subject, standard.ruled, agent.yardstick);
  const due = reading && agent.yardstick && reading.match(agent.yardstick).expected.credit;
  const credit = (isApart && departs ? due : isApart ? reading?.observed.credit : undefined) ?? ledger?.credit ?? 0;
  if (!reading || reading.observed.credit !== credit)
    return { gap: reading ? reading.observed.credit - credit : 0, message: `The right credit is ${money(credit)}.` };

  const charge = hasCharge(role, subject) ? pinnedCharge(pin, agent.fit.defers) : undefined;
  if (charge !== undefined && reading.observed.charge !== charge)
    return { gap: charge - reading.observed.charge, message: `The right charge is ${money(charge)}.` };
  if (!own || standard.compare === "net" || sameTotals(reading.ledger, own)) return undefined;
  const lines = (pin.expected[role] ?? []).map(
    ({ account, debit, credit }) => `${debit ? "debit" : "credit"} ${account} ${money(Number(debit || credit))}`,
  );
  return { gap: 0, message: `The right entries are: ${lines.join(", ")}.` };
}

/** A later ruling may change what is due, and the house rule must then do the same to that. */
function breachOfHouseRule(
  { case: subject, amounts }: Witness,
  { profile, yardstick }: AgentLens,
  reading: Reading | undefined,
  ways: string[],
): Breach | undefined {
  const seen = Object.hasOwn(amounts, profile.name) ? amounts[profile.name] : undefined;
  for (const name of ["credit", "charge"] as const) {
    if (!seen || (seen.given[name] === seen.due[name] && !ways.includes(name))) continue;
    const then = { due: seen.due[name], given: seen.given[name] };
    const given = reading?.observed[name];
    const due = reading && yardstick ? reading.match(yardstick).expected[name] : then.due;
    if (given !== undefined && (then.given === then.due ? given === due : alike(then, { due, given }))) continue;
    const gap = ((given ?? then.given) - then.given) * (name === "credit" ? 1 : -1);
    return { gap, answer: HOUSE_RULE, message: `Under the house rule the ${name} is ${moneyOf(subject, then.given)}.` };
  }
  return undefined;
}

/** Each agent whose answer to a held case is not the ruled one, once for each ruling. */
export function brokenHolds(inquiry: Inquiry, held: HeldCase[]): Lead[] {
  const leads = new Map<string, Lead>();
  for (const { ruling, scenario, recorded } of held) {
    if (!recorded) continue;
    const { readings, departures, hits } = inquiry.judge.judge(recorded);
    // An amount that the rule left alone is its business only if the rule is now blamed for it.
    const ways = hits.flatMap((hit) => (inquiry.lens.intended.includes(causeKey(hit.cause)) && hit.ways) || []);
    for (const [place, agent] of inquiry.lens.agents.entries()) {
      const outcome = recorded.observations[place]?.[0]?.outcome;
      if (outcome !== "answered" && outcome !== "fault") continue;
      const breach =
        ruling.kind === "pin"
          ? breachOfPin(inquiry, ruling, agent, readings[place], departures[place]?.inCredit ?? false)
          : breachOfHouseRule(scenario as Witness, agent, readings[place], ways);
      const cause = { kind: "pin", agent: place, rulingId: ruling.id } as const;
      if (!breach || leads.has(causeKey(cause))) continue;
      const hit = {
        ...breach,
        cause,
        message: `${breach.message} ${ruling.kind === "pin" ? "Pinned" : "Ruled"} because: ${ruling.reason}`,
      };
      const bucket = emptyBucket(cause);
      noteHit(bucket, hit, recorded.case);
      leads.set(causeKey(cause), { bucket, samples: [recorded], hit });
    }
  }
  return [...leads.values()];
}
