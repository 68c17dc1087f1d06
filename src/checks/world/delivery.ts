import { badSignatures } from "../../world/fault-kinds.js";
import type { BadSignature } from "../../world/fault-schedule.js";
import { isRefusal, isSuccess } from "../../world/status.js";
import type { Delivery } from "../../world/trace.js";
import type { Aftermath } from "./aftermath.js";
import { harmOf } from "./harm.js";
import { holdsIf, type Rule } from "./rule.js";

const isBad = (as: Delivery["as"]): as is BadSignature => as in badSignatures;

function signatureMistake({ event, as, status, changed }: Delivery): string | undefined {
  if (isBad(as) && (changed || !isRefusal(status))) {
    const effect = changed ? `, and left ${changed}` : " instead of 401 or 400";
    return `${event} with ${badSignatures[as]} was answered ${status}${effect}.`;
  }
  if (!isRefusal(status)) return undefined;
  if (as === "rotating") return `${event} was answered ${status}, though one of its signatures was good.`;
  if (as !== "genuine") return undefined;
  return `A genuine ${event} was answered ${status}. Verify the raw body, and answer 2xx to events that you ignore.`;
}

export const webhookSignature: Rule = {
  name: "webhook-signature",
  statement: "A bad signature is refused with 401 or 400 and changes nothing; a good one is accepted.",
  judge: ({ trace: { deliveries } }) =>
    deliveries.map(signatureMistake).find(Boolean) ?? holdsIf(deliveries.some(({ as }) => isBad(as))),
};

export const webhookReplay: Rule = {
  name: "webhook-replay",
  statement: "An event that is delivered again is answered with success, and adds nothing.",
  judge(aftermath) {
    const replays = aftermath.trace.deliveries.filter(({ as }) => as === "replay");
    for (const { event, status, changed } of replays) {
      // A replay may finish what a failure left undone: it is blamed only if the ending is wrong.
      if (changed && aftermath.amiss) return `Delivered again, ${event} left ${changed}.`;
      if (!isSuccess(status))
        return `Delivered again, ${event} was answered ${status}, so the sender would keep trying.`;
    }
    const excused = aftermath.processorFailures > 0 || !aftermath.answerable || aftermath.partial;
    const stuck = !excused && aftermath.trace.deliveries.find(({ as }) => as === "genuine");
    if (stuck) return `${stuck.event} was answered ${stuck.status} however often it was delivered.`;
    return holdsIf(replays.length > 0);
  },
};

export const concurrentDuplicates: Rule = {
  name: "concurrent-duplicates",
  statement: "Two copies of an event that are handled at the same time have the effect of one.",
  judge(aftermath) {
    const races = aftermath.trace.deliveries.filter(({ as }) => as === "race");
    const doubled = races.find(({ changed }) => changed);
    if (doubled && aftermath.amiss) return `Both copies of ${doubled.event} left ${doubled.changed}.`;
    return holdsIf(races.length > 0);
  },
};

/** An agent may act on either type, so only an effect that comes twice is wrong. */
export const paymentEvents: Rule = {
  name: "payment-events",
  statement: "Two kinds of event for one payment have the effect of one.",
  judge(aftermath) {
    if (!aftermath.met("twin-events")) return undefined;
    const { accounts, expectedLedger, trace } = aftermath;
    const line = aftermath.partial && accounts.repeatedLine(trace.state.entries, expectedLedger);
    const twice = aftermath.excessMovement() ?? (line ? `${line}.` : aftermath.excessNotification());
    // Usage has no kinds to tell apart, so it counts only for an agent that meters the period's own events.
    const harm = twice ?? (trace.before.usage > 0 ? aftermath.excessUsage() : undefined);
    return harm ? `With two kinds of event for one payment, ${harm.charAt(0).toLowerCase()}${harm.slice(1)}` : true;
  },
};

export const creditWaits: Rule = {
  name: "credit-waits",
  statement: "A credit is not issued before the payment that it reverses has landed.",
  judge({ trace: { state, entriesBeforePayment }, accounts, entries }) {
    if (entriesBeforePayment === undefined) return undefined;
    const early = accounts.creditIssued(state.entries.slice(0, entriesBeforePayment));
    if (early > 0) return `It credited ${accounts.money(early)} while the period's payment had not landed.`;
    return holdsIf(accounts.creditIssued(entries) > 0);
  },
};

const outOfOrder = (aftermath: Aftermath) =>
  aftermath.trace.reordered === true || aftermath.met("delay", "shuffle", "early", "late-payment", "same-second");

export const deliveryOrder: Rule = {
  name: "delivery-order",
  statement: "Every order of delivery ends in the same state.",
  judge(aftermath) {
    if (!outOfOrder(aftermath)) return undefined;
    if (!aftermath.partial) return true;
    const { state, expected } = aftermath.trace;
    // If another fault fired too, unfinished work is blamed on it. The order is blamed only for a wrong projection.
    const projections = ["access", "ownSubscription", "other"] as const;
    const projectionOnly = aftermath.moneyIsDone && projections.some((part) => state[part] !== expected[part]);
    if (!projectionOnly && (aftermath.processorFailures > 0 || aftermath.interrupted)) return undefined;
    const how = aftermath.met("same-second") ? "in this order, all from one second" : "in this order";
    return `With the events ${how}, ${harmOf(aftermath) ?? aftermath.notDone.join("; ")}.`;
  },
};

export const outsideRefunds: Rule = {
  name: "outside-refunds",
  statement: "A refund that someone else makes at the processor is booked once, for its own amount.",
  judge({ trace: { outsideRefunds }, accounts }) {
    if (!outsideRefunds) return undefined;
    const booked = 0 - accounts.cash(outsideRefunds.entries);
    if (booked === outsideRefunds.amount) return true;
    return `Someone else refunded ${accounts.money(outsideRefunds.amount)} in two parts, and it took ${accounts.money(booked)} out of the ledger's cash.`;
  },
};
