import type { Aftermath } from "./aftermath.js";
import { harmOf } from "./harm.js";
import { holdsIf, type Rule, sentence } from "./rule.js";

const retried = (aftermath: Aftermath) =>
  aftermath.interrupted || aftermath.met("processor", "pending", "repeat", "double-submit");

export const chargeOnce: Rule = {
  name: "charge-once",
  statement: "One operation makes its charge or refund at most once, however it is retried.",
  judge(aftermath) {
    const { expected, state } = aftermath.trace;
    const excess = aftermath.excessMovement();
    if (!excess) return holdsIf(expected.movements.length > 0 && retried(aftermath));
    // A count says it all only where the payments are repeats of the one that was due.
    const areRepeats = state.movements.every(({ kind }) => expected.movements.some((due) => due.kind === kind));
    const harm = !areRepeats && harmOf(aftermath);
    return harm ? sentence(harm) : excess;
  },
};

export const postOnce: Rule = {
  name: "post-once",
  statement: "One operation posts its entries at most once, however it is retried.",
  judge(aftermath) {
    const { accounts, entries, expectedLedger, trace } = aftermath;
    // Where the change was dropped, a line too many is a wrong reversal.
    const wentAhead = trace.state.subscription === trace.expected.subscription || aftermath.processorFailures === 0;
    const repeated = wentAhead && aftermath.partial && accounts.repeatedLine(trace.state.entries, expectedLedger);
    if (!repeated) return holdsIf(entries.length > 0 && retried(aftermath));
    const harm = aftermath.processorFailures > 0 && harmOf(aftermath);
    return harm ? `${repeated}: ${harm}.` : `${repeated}.`;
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
      return `${reply}, and ${harmOf(aftermath) ?? aftermath.notDone.join("; ")}.`;
    }
    return holdsIf(aftermath.answerable && aftermath.interrupted);
  },
};
