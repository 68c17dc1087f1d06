import { harmOf } from "./harm.js";
import { holdsIf, type Rule, sentence } from "./rule.js";

export const concurrentWrite: Rule = {
  name: "concurrent-write",
  statement: "Undoing an operation leaves in place what others wrote meanwhile.",
  judge(aftermath) {
    const { outsideEntries, state, before } = aftermath.trace;
    if (!outsideEntries) return undefined;
    const whole = [...state.entries, ...outsideEntries];
    const wiped = [before.entries, aftermath.expectedLedger].some(
      (end) => aftermath.ledgerGaps(whole, end).length === 0,
    );
    if (wiped && aftermath.partial) return "It reversed entries that someone else had posted during the operation.";
    return holdsIf(aftermath.undone && state.entries.length > before.entries.length);
  },
};

export const rollback: Rule = {
  name: "rollback",
  statement:
    "When the processor fails it, a change is finished or is compensated by new entries, and never left half done.",
  judge(aftermath) {
    const { erased, state, expected } = aftermath.trace;
    if (erased) return "Entries that were in its books were later gone or altered. Compensate with new entries.";
    if (aftermath.processorFailures === 0 || !aftermath.answerable) return undefined;
    if (!aftermath.partial) return true;
    const { notDone, notUndone } = aftermath;
    const wentAhead = state.subscription === expected.subscription && notDone.length <= notUndone.length;
    // Work that is left over after a crash or a lost event is for `recovery` to report.
    const isLeftOver = aftermath.trace.fired.length > aftermath.processorFailures && aftermath.interrupted;
    if (wentAhead && isLeftOver) return undefined;
    const harm = harmOf(aftermath);
    if (harm) return sentence(harm);
    return wentAhead
      ? `The change went ahead and was not finished: ${notDone.join("; ")}.`
      : `The change failed and was not fully undone: ${notUndone.join("; ")}.`;
  },
};

export const cashReconciles: Rule = {
  name: "cash-reconciles",
  statement: "The ledger's cash agrees with what the processor charged and refunded.",
  judge(aftermath) {
    const { state, expected, noLedger } = aftermath.trace;
    const always = aftermath.cashGap(aftermath.expectedLedger, expected);
    if (always) return `Even with no fault, ${always}.`;
    const gap = aftermath.answerable && aftermath.done && !aftermath.undone && aftermath.cashGap(state.entries, state);
    return gap
      ? sentence(harmOf(aftermath) ?? gap)
      : holdsIf(!noLedger && expected.movements.length > 0 && aftermath.answerable && !aftermath.partial);
  },
};

export const failedRefund: Rule = {
  name: "failed-refund",
  statement: "A refund that fails after it was accepted is made again, or booked as owed.",
  judge(aftermath) {
    const { state, expected, noLedger } = aftermath.trace;
    // Beside another failure, or where cash never reconciles, the rules that follow say what is wrong.
    const isAlone = aftermath.processorFailures === 1 && !aftermath.interrupted && aftermath.answerable;
    if (!aftermath.met("refund-fails") || !isAlone || noLedger) return undefined;
    if (aftermath.cashGap(aftermath.expectedLedger, expected)) return undefined;
    const gap = aftermath.cashGap(state.entries, state) ?? (aftermath.partial && aftermath.notDone.join("; "));
    return gap ? `After its refund failed, ${harmOf(aftermath) ?? gap}.` : true;
  },
};

export const notifications: Rule = {
  name: "notifications",
  statement: "The customer is told once of what happened, and never of a change that was undone.",
  judge: (aftermath) =>
    aftermath.staleNotification() ??
    aftermath.excessNotification() ??
    holdsIf(aftermath.trace.expected.notifications.length > 0 && aftermath.trace.fired.length > 0),
};
