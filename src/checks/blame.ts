import { planTotal } from "../cases/case.js";
import { mirrorOf } from "../cases/mirror.js";
import { hasCharge } from "../policy/layout.js";
import type { Amounts } from "../policy/model.js";
import { alike, clamps, type DueAndGiven, roundedAlike } from "./alike.js";
import { SHARED } from "./cause.js";
import { breaksByException, type Departure, distance } from "./conformance.js";
import type { Hits } from "./hits.js";
import type { AgentLens, Lens } from "./lens.js";
import { customerGain, type Reading, Sitting } from "./reading.js";
import { waysOfAmounts } from "./ways.js";

// Every departure counts toward some finding. A peer can't excuse one: it only decides whether it is shared.

/** One agent's legible answer to the case. */
export interface Answer {
  place: number;
  agent: AgentLens;
  reading: Reading;
  departure: Departure | undefined;
}

/** `nobody` is for agents that each depart in a way of their own, where none is known to be the odd one. */
export type Blame = "own" | "shared" | "nobody";

const chargeMessage = ({ role, case: subject }: Reading) =>
  hasCharge(role, subject)
    ? "Its credits follow one policy, and that policy gives another charge for the new plan here."
    : "There is no new plan to pay for, yet it keeps an amount in deferred_revenue, as a charge would.";
/** As a share of the price: more than the choice between two policies is worth, on all but the shortest periods. */
const BEYOND_POLICIES = 0.25;
/** A clamp's edge lies somewhere past the last amount that it was seen to act on. */
const CLAMP_STRETCH = 2;

function amountOf({ agent, reading }: Answer, name: keyof Amounts): DueAndGiven {
  const given = reading.observed[name];
  return { due: agent.yardstick ? reading.match(agent.yardstick).expected[name] : given, given };
}

const allAlike = ([first, ...others]: Answer[], name: keyof Amounts) =>
  others.every((other) => alike(amountOf(first as Answer, name), amountOf(other, name)));

/** Whether every agent that answered departs in its credit, and in one way. */
export const sharesCredit = (answers: Answer[]) =>
  answers.length > 1 && answers.every(({ departure }) => departure?.inCredit) && allAlike(answers, "credit");

function clampOn({ clamps: known }: Lens, { reading }: Answer, { due, given }: DueAndGiven) {
  return known.filter(
    (clamp) =>
      clamp.value === given &&
      (clamp.decimals ?? reading.case.currencyDecimals) === reading.case.currencyDecimals &&
      clamps(clamp, due, CLAMP_STRETCH),
  );
}

/** Where their policies give different amounts, a rule that the agents share can act on one agent's and not on another's. */
function straddles(lens: Lens, answer: Answer, keepers: Answer[]): boolean {
  const own = amountOf(answer, "credit");
  const kept = keepers.map((keeper) => amountOf(keeper, "credit"));
  if (!answer.agent.houseRule || kept.some(({ due }) => due === own.due)) return false;
  return (
    clampOn(lens, answer, own).some((clamp) => kept.every(({ due }) => !clamps(clamp, due))) ||
    (own.given > 0 && roundedAlike(own, ...kept))
  );
}

/** Lays each departure on one case at somebody's door. */
export class Blaming {
  constructor(
    private readonly lens: Lens,
    private readonly sitting: Sitting,
    private readonly answers: Answer[],
    private readonly hits: Hits,
  ) {}

  /** Returns who was blamed for the rest of each answer, by place. */
  lay(): (Blame | undefined)[] {
    const blamedForRest: (Blame | undefined)[] = [];
    for (const answer of this.answers) {
      const { departure, place, agent, reading } = answer;
      if (!departure) continue;
      const { due, given } = departure;
      const forCredit = departure.inCredit ? this.forCredit(answer) : undefined;
      const forRest = departure.inRest ? this.forRest(answer, departure, forCredit) : undefined;
      blamedForRest[place] = forRest;
      for (const blame of new Set([forCredit, forRest])) {
        if (!blame || (blame === "shared" && breaksByException(agent, place, reading, this.hits))) continue;
        // The same amounts, but for the part that is somebody else's doing.
        const part = { ...(blame === forRest ? given : due), credit: (blame === forCredit ? given : due).credit };
        const creditOnly = blame === forCredit && this.peersInRest(answer).length === 0 && this.answers.length > 1;
        const gap = customerGain(part, creditOnly) - customerGain(due, creditOnly);
        const message =
          blame === "own" && forCredit !== "own" && agent.policy && part.charge !== due.charge
            ? chargeMessage(reading)
            : undefined;
        const subject = blame === "shared" ? SHARED : "amounts";
        const details = { gap, message, size: distance(part, due), ways: waysOfAmounts(due, part) };
        const cause = this.hits.unexplained(
          blame === "shared" && blame !== forCredit ? this.whereRuleActs() : this.sitting,
          blame === "own" ? place : undefined,
          subject,
          details,
        );
        if (blame === forCredit) this.hits.symptom(place, "credit-ceiling", cause);
      }
    }
    return blamedForRest;
  }

  /** A rule that is known by what it does to credits acts on a charge where it would on the credit for the new plan. */
  private whereRuleActs(): Sitting {
    const { sitting, hits } = this;
    return hits.triggerFor(sitting, undefined, SHARED)
      ? sitting
      : new Sitting({ case: mirrorOf(sitting.scenario.case) });
  }

  private forCredit(answer: Answer): Blame {
    const { answers, lens } = this;
    if (answers.length === 1) return this.unopposed(answer);
    const keepers = answers.filter(({ departure }) => !departure?.inCredit);
    if (keepers.length === 0) return this.amongDepartures(answer, answers, sharesCredit(answers));
    return straddles(lens, answer, keepers) ? "shared" : this.ownOrNobody();
  }

  private forRest(answer: Answer, { due, given }: Departure, forCredit: Blame | undefined): Blame {
    if (forCredit && forCredit !== "shared") return forCredit;
    const peers = this.peersInRest(answer);
    const all = [answer, ...peers];
    if (peers.some(({ departure }) => !departure?.inRest)) return this.ownOrNobody();
    if (peers.length > 0) {
      const same = (["charge", "tax", "carried"] as const).every((name) => allAlike(all, name));
      return this.amongDepartures(answer, all, same);
    }
    if (due.charge === given.charge || !hasCharge(answer.reading.role, answer.reading.case))
      return forCredit ?? this.unopposed(answer);
    if (this.lens.agents.length === 1 || this.isKnownOf(answer)) return "own";
    return this.chargeFollowsCredit(answer, forCredit === "shared") ? "shared" : "own";
  }

  /** No other agent has a charge, so the charge is the agent's own doing unless the rule of its credits makes it. */
  private chargeFollowsCredit(answer: Answer, creditIsShared: boolean): boolean {
    const { agent, reading } = answer;
    const [credit, charge] = [amountOf(answer, "credit"), amountOf(answer, "charge")];
    if (agent.mirrorsCharges) return true;
    if (creditIsShared && alike(credit, charge) && (charge.given > 0 || credit.due >= charge.due)) return true;
    if (!agent.houseRule || agent.policy) return false;
    const doubt = agent.yardstickIsGuess ? BEYOND_POLICIES * planTotal(reading.case.newPlan) : 0;
    return Math.abs(charge.given - charge.due) <= doubt + 2;
  }

  /** Every agent that has this amount departs in it. */
  private amongDepartures(answer: Answer, all: Answer[], areAlike: boolean): Blame {
    const isEveryone = this.answers.length === this.lens.agents.length || all.every(({ agent }) => agent.houseRule);
    if (areAlike) return isEveryone ? "shared" : "own";
    if (this.isKnownOf(answer)) return "own";
    return all.some((other) => this.isKnownOf(other)) ? this.unopposed(answer) : "nobody";
  }

  /** No peer shows whether it would do the same, so what is known of such cases decides. */
  private unopposed(answer: Answer): Blame {
    if (!answer.agent.houseRule || this.isKnownOf(answer)) return "own";
    const hasTriggers = this.lens.triggers.some(({ subject }) => subject === SHARED);
    return !hasTriggers || this.hits.triggerFor(this.sitting, undefined, SHARED) ? "shared" : "own";
  }

  /** Where no agent has a policy, keeping to the yardstick is luck. */
  private ownOrNobody(): Blame {
    return this.answers.some(({ agent }) => agent.policy) ? "own" : "nobody";
  }

  private isKnownOf({ place }: Answer): boolean {
    return this.hits.triggerFor(this.sitting, place, "amounts") !== undefined;
  }

  /** Those with a charge if it has one, and otherwise those without. */
  private peersInRest(answer: Answer): Answer[] {
    const charges = ({ reading }: Answer) => hasCharge(reading.role, reading.case);
    return this.answers.filter((other) => other !== answer && charges(other) === charges(answer));
  }
}
