import { planTotal } from "../../cases/case.js";
import { amountsIn } from "../../policy/layout.js";
import { type Timing, waitsForPeriodEnd } from "../../policy/timing.js";
import type { Subject } from "../property.js";

/** Whether the agent's timing leaves this change for the end of the period. Undefined if that can't be told. */
export function isDeferred(subject: Subject): boolean | undefined {
  const { agent, case: played, ledger, trace, timings = [undefined] } = subject;
  const { credit, charge } = subject.stated ?? amountsIn({ case: played, role: agent.role, ledger }, false);
  if (credit !== 0 || charge !== 0 || (trace && trace.expected.movements.length > trace.before.movements.length))
    return false;
  // Cancelling is a step down even from a plan that costs nothing.
  const newTotal = agent.role === "cancellation" ? Number.NEGATIVE_INFINITY : planTotal(played.newPlan);
  const waits = (timing: Timing | undefined) => timing && waitsForPeriodEnd(timing, planTotal(played.plan), newTotal);
  const answers = new Set(timings.map(waits));
  return answers.size === 1 ? [...answers][0] : undefined;
}
