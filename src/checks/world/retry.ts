import { netCollected } from "./accounts.js";
import type { Aftermath } from "./aftermath.js";
import { holdsIf, type Rule } from "./rule.js";

const retried = (aftermath: Aftermath) =>
  aftermath.interrupted || aftermath.met("processor", "pending", "repeat", "double-submit");

const SKIPPED =
  "Given the same request again in a new world, it returned without writing anything. If it remembers request.id " +
  "outside the world's store, start clean for each context.attemptId.";

export const newOperation: Rule = {
  name: "new-operation",
  statement: "A new operation that looks like an earlier one is carried out, not mistaken for a retry.",
  judge(aftermath) {
    if (aftermath.trace.skipped && aftermath.partial) return SKIPPED;
    if (!aftermath.met("second-operation")) return undefined;
    const { expectedLedger, accounts, trace } = aftermath;
    const { state, expected } = trace;
    const gaps = aftermath.ledgerGaps(state.entries, [...expectedLedger, ...expectedLedger]);
    const moved = netCollected(state.movements);
    const due = 2 * netCollected(expected.movements);
    if (moved !== due) gaps.push(`the processor moved ${accounts.money(moved)} instead of ${accounts.money(due)}`);
    if (state.subscription !== expected.subscription) gaps.push(`the second is still ${state.subscription}`);
    if (gaps.length === 0) return holdsIf(aftermath.entries.length + expected.movements.length > 0);
    return `After the same operation on two subscriptions, ${gaps.join("; ")}. Put the request's id in every key.`;
  },
};

export const chargeOnce: Rule = {
  name: "charge-once",
  statement: "One operation makes its charge or refund at most once, however it is retried.",
  judge: (aftermath) =>
    aftermath.excessMovement() ?? holdsIf(aftermath.trace.expected.movements.length > 0 && retried(aftermath)),
};

export const postOnce: Rule = {
  name: "post-once",
  statement: "One operation posts its entries at most once, however it is retried.",
  judge(aftermath) {
    const { accounts, entries, expectedLedger, trace } = aftermath;
    // Where the change was dropped, a line too many is a wrong reversal.
    const wentAhead = trace.state.subscription === trace.expected.subscription || aftermath.processorFailures === 0;
    const repeated = wentAhead && aftermath.partial && accounts.repeatedLine(trace.state.entries, expectedLedger);
    return repeated ? `${repeated}.` : holdsIf(entries.length > 0 && retried(aftermath));
  },
};

export const meteredOnce: Rule = {
  name: "metered-once",
  statement: "A retry is not metered again, and a failed operation is metered only if failures are billable.",
  judge(aftermath) {
    const { state, before, expected, failuresAreFree } = aftermath.trace;
    const failed = aftermath.undone && !aftermath.done;
    if (failuresAreFree && failed && state.usage > before.usage) {
      return `The operation was undone and failures are free, but it metered ${state.usage - before.usage}.`;
    }
    return aftermath.excessUsage() ?? holdsIf(expected.usage > 0 && retried(aftermath));
  },
};

export const recovery: Rule = {
  name: "recovery",
  statement: "After a crash, an error or a lost event, the work is finished, or undone and reported as failed.",
  judge(aftermath) {
    const { failure } = aftermath.trace;
    if (aftermath.partial) {
      const reply = failure === undefined ? "It reported success" : `It kept failing (${failure})`;
      return `${reply}, and ${aftermath.notDone.join("; ")}.`;
    }
    return holdsIf(aftermath.answerable && aftermath.interrupted);
  },
};
