import { planTotal } from "../cases/case.js";
import { mirrorOf } from "../cases/mirror.js";
import { hasCharge } from "../policy/layout.js";
import type { Amounts } from "../policy/model.js";
import { alike, clamps, type DueAndGiven, roundedAlike } from "./alike.js";
import { type Answer, type Departure, hidesCredit } from "./answer.js";
import { SHARED } from "./cause.js";
import { dated } from "./dated-case.js";
import type { Mismatches } from "./mismatches.js";
import { followsCredit, netsAlike } from "./nets.js";
import { ALL_AMOUNTS, CREDIT, distance, gapIn, NET } from "./scope.js";
import { waysOfAmounts } from "./ways.js";

// Every departure counts toward some finding. A peer can't excuse one: it only decides whether it is shared.

/** `nobody` is for agents that each depart in a way of their own, where none is known to be the odd one. */
export type Blame = "own" | "shared" | "nobody";

const chargeMessage = ({ role, case: subject, stated }: Answer) =>
  hasCharge(role, subject)
    ? "Its credits follow one policy, and that policy gives another charge for the new plan here."
    : stated
      ? "There is no new plan to pay for, yet it charges."
      : "There is no new plan to pay for, yet it keeps an amount in deferred_revenue, as a charge would.";
/** As a share of the price: more than the choice between two policies is worth, on all but the shortest periods. */
const BEYOND_POLICIES = 0.25;
/** A clamp's edge lies somewhere past the last amount that it was seen to act on. */
const CLAMP_STRETCH = 2;

const amountOf = ({ due, observed }: Answer, name: keyof Amounts): DueAndGiven => ({
  due: due[name],
  given: observed[name],
});

const allAlike = ([first, ...others]: Answer[], name: keyof Amounts) =>
  others.every((other) => alike(amountOf(first as Answer, name), amountOf(other, name)));

/** Whether every agent that answered departs in its credit, and in one way. */
export const sharesCredit = (answers: Answer[]) =>
  answers.length > 1 && answers.every(({ departure }) => departure?.inCredit) && allAlike(answers, "credit");

/** Decides whose doing each departure on one case is. */
export class Blaming {
  constructor(
    private readonly answers: Answer[],
    private readonly mismatches: Mismatches,
  ) {}

  /** Adds the mismatches of one answer. Returns who was blamed for its charge, tax and carry. */
  blame(answer: Answer, departure: Departure): Blame | undefined {
    const { mismatches, answers } = this;
    const { due, given } = departure;
    const forNet = answers.some(hidesCredit) ? this.forNet(answer) : undefined;
    const forCredit = forNet ?? (departure.inCredit ? this.forCredit(answer) : undefined);
    const forRest = forNet ?? (departure.inRest ? this.forRest(answer, departure, forCredit) : undefined);
    for (const blame of new Set([forCredit, forRest])) {
      if (!blame) continue;
      // The same amounts, but for the part that is somebody else's doing.
      const part = { ...(blame === forRest ? given : due), credit: (blame === forCredit ? given : due).credit };
      const isCreditAlone =
        !forNet && blame === forCredit && this.peersInRest(answer).length === 0 && answers.length > 1;
      const isChargeAlone =
        blame === "own" &&
        forCredit !== "own" &&
        !answer.billed &&
        answer.expected.policy &&
        part.charge !== due.charge;
      const details = {
        gap: gapIn(isCreditAlone ? CREDIT : ALL_AMOUNTS, part, due),
        message: isChargeAlone ? chargeMessage(answer) : undefined,
        size: distance(part, due),
        ways: waysOfAmounts(due, part),
      };
      const cause =
        blame === "shared"
          ? mismatches.unexplained(
              undefined,
              SHARED,
              details,
              blame === forCredit ? answer.dated : this.whereRuleActs(),
            )
          : mismatches.unexplained(blame === "own" ? answer.place : undefined, "amounts", details);
      if (blame === forCredit) mismatches.symptom(answer.place, "credit-ceiling", cause);
    }
    return forRest;
  }

  /** A rule that is known by what it does to credits acts on a charge where it would on the credit for the new plan. */
  private whereRuleActs() {
    const { mismatches } = this;
    return mismatches.triggerFor(undefined, SHARED) ? mismatches.dated : dated(mirrorOf(mismatches.dated.case));
  }

  /** Where some agent gives only a net, the credit and the charge are blamed as one. */
  private forNet(answer: Answer): Blame {
    const peers = this.peersInRest(answer);
    const keepers = peers.filter(({ departure }) => !departure);
    // Lines that are off alike cancel out, so a net can't show whether its agent has them too.
    const isUnseen = keepers.every(hidesCredit) && !hidesCredit(answer) && NET.same(answer.due, answer.observed);
    if (keepers.length > 0) return isUnseen ? this.unopposed(answer) : this.ownOrNobody();
    const all = [answer, ...peers];
    if (peers.length > 0) return this.amongDepartures(answer, all, netsAlike(all));
    const cancellation = this.answers.find((other) => !hasCharge(other.role, other.case));
    if (!cancellation || cancellation === answer) return this.unopposed(answer);
    if (!followsCredit(answer, cancellation)) return "own";
    return answer.expected.mirrorsCharges ? "shared" : this.unopposed(answer);
  }

  private forCredit(answer: Answer): Blame {
    const { answers } = this;
    if (answers.length === 1) return this.unopposed(answer);
    const keepers = answers.filter(({ departure }) => !departure?.inCredit);
    if (keepers.length === 0) return this.amongDepartures(answer, answers, sharesCredit(answers));
    return this.straddles(answer, keepers) ? "shared" : this.ownOrNobody();
  }

  /** Where their policies give different amounts, a rule that the agents share can act on one's and not on another's. */
  private straddles(answer: Answer, keepers: Answer[]): boolean {
    const own = amountOf(answer, "credit");
    const kept = keepers.map((keeper) => amountOf(keeper, "credit"));
    if (!answer.expected.houseRule || kept.some(({ due }) => due === own.due)) return false;
    const { currencyDecimals } = answer.case;
    const isClamped = this.mismatches.expectations.clamps?.some(
      (clamp) =>
        clamp.value === own.given &&
        (clamp.decimals ?? currencyDecimals) === currencyDecimals &&
        clamps(clamp, own.due, CLAMP_STRETCH) &&
        kept.every(({ due }) => !clamps(clamp, due)),
    );
    return isClamped || (own.given > 0 && roundedAlike(own, ...kept));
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
    if (due.charge === given.charge || !hasCharge(answer.role, answer.case)) return forCredit ?? this.unopposed(answer);
    if (this.mismatches.expectations.agents.length === 1 || this.isKnownOf(answer)) return "own";
    return this.chargeFollowsCredit(answer, forCredit === "shared") ? "shared" : "own";
  }

  /** No other agent has a charge, so the charge is the agent's own doing unless the rule of its credits makes it. */
  private chargeFollowsCredit(answer: Answer, creditIsShared: boolean): boolean {
    const { mirrorsCharges, houseRule, policy, yardstickIsGuess } = answer.expected;
    const [credit, charge] = [amountOf(answer, "credit"), amountOf(answer, "charge")];
    if (mirrorsCharges) return true;
    if (creditIsShared && alike(credit, charge) && (charge.given > 0 || credit.due >= charge.due)) return true;
    if (!houseRule || policy) return false;
    const doubt = yardstickIsGuess ? BEYOND_POLICIES * planTotal(answer.case.newPlan) : 0;
    return Math.abs(charge.given - charge.due) <= doubt + 2;
  }

  /** Every agent that has this amount departs in it. */
  private amongDepartures(answer: Answer, all: Answer[], areAlike: boolean): Blame {
    const allAnswered = this.answers.length === this.mismatches.expectations.agents.length;
    if (areAlike) return allAnswered || all.every(({ expected }) => expected.houseRule) ? "shared" : "own";
    if (this.isKnownOf(answer)) return "own";
    return all.some((other) => this.isKnownOf(other)) ? this.unopposed(answer) : "nobody";
  }

  /** No peer shows whether it would do the same, so what is known of such cases decides. */
  private unopposed(answer: Answer): Blame {
    if (!answer.expected.houseRule || this.isKnownOf(answer)) return "own";
    const hasTriggers = this.mismatches.expectations.triggers.some(({ subject }) => subject === SHARED);
    return !hasTriggers || this.mismatches.triggerFor(undefined, SHARED) ? "shared" : "own";
  }

  /** Where no agent has a policy, keeping to the yardstick is luck. */
  private ownOrNobody(): Blame {
    return this.answers.some(({ expected }) => expected.policy) ? "own" : "nobody";
  }

  private isKnownOf({ place }: Answer): boolean {
    return this.mismatches.triggerFor(place, "amounts") !== undefined;
  }

  /** Those with a charge if it has one, and otherwise those without. */
  private peersInRest(answer: Answer): Answer[] {
    const charges = (one: Answer) => hasCharge(one.role, one.case);
    return this.answers.filter((other) => other !== answer && charges(other) === charges(answer));
  }
}
