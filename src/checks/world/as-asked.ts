import type { Plan } from "../../cases/case.js";
import { describePlan, describeStanding, type HeldPlan, type Standing } from "../../world/holdings.js";
import type { Trace } from "../../world/trace.js";
import type { CheckResult, Property, Subject } from "../property.js";
import { isDeferred } from "./deferral.js";

/** Undefined for a cancellation. */
const planAsked = ({ agent, case: played }: Subject) => (agent.role === "proration" ? played.newPlan : undefined);

const isPlan = (held: HeldPlan, { id, unitAmount, seats }: Plan) =>
  held.id === id && (held.unitAmount ?? unitAmount) === unitAmount && (held.seats ?? seats) === seats;

function request(subject: Subject): string {
  const plan = planAsked(subject);
  return plan ? `Asked to change to ${describePlan(plan, subject.case.currencyDecimals)}` : "Asked to cancel";
}

const NOT_DEFERRED =
  "Only a change that waits for the end of the period, with no credit or charge now, may leave it so.";

/** For a part that is as it was before the operation. */
function unlessDeferred(subject: Subject, trace: Trace, wrong: string): CheckResult {
  const deferred = isDeferred(subject, trace);
  return deferred === false ? `${wrong} ${NOT_DEFERRED}` : deferred;
}

function judgeStanding(subject: Subject, trace: Trace, standing: Standing, place: string): CheckResult {
  const asked = planAsked(subject);
  const left = (words: string) => `${request(subject)}, it left the subscription ${place} ${words}.`;
  if (standing.status === "canceled") return !asked || left("canceled");
  if (asked && standing.endsWithPeriod) return left("set to end with the period");
  if (asked && isPlan(standing.plan, asked)) return true;
  const until = standing.endsWithPeriod ? " until the period ends" : "";
  const wrong = left(describeStanding(standing, subject.case.currencyDecimals) + until);
  return isPlan(standing.plan, subject.case.plan) ? unlessDeferred(subject, trace, wrong) : wrong;
}

function judgeSubscription(subject: Subject, trace: Trace): CheckResult {
  if (!trace.kept) return undefined;
  const { writes, expected } = trace.kept;
  // Items that are neither the old plan nor the new one are for `agrees-with-vendor`, which says how they came about.
  const isTheirs = writes.includes("subscription") && typeof trace.vendorVerdict !== "string";
  const results = [
    ...(isTheirs && expected.atProcessor
      ? [judgeStanding(subject, trace, expected.atProcessor, "at the processor")]
      : []),
    ...(expected.inOwnBooks ? [judgeStanding(subject, trace, expected.inOwnBooks, "in its own books")] : []),
  ];
  return results.find((result) => typeof result === "string") ?? (results.includes(undefined) ? undefined : results[0]);
}

/** Whether access is what it was before the operation. Own books may have had none recorded by then. */
export const isFormerAccess = (subject: Subject, trace: Trace, access: string | null) =>
  access === subject.case.plan.id || access === trace.before.access;

function judgeAccess(subject: Subject, trace: Trace): CheckResult {
  const access = trace.kept?.expected.access;
  // At a vendor, access is held to the vendor's subscription, and that to what was asked.
  if (access === undefined || trace.kept?.atVendor) return undefined;
  const asked = planAsked(subject)?.id ?? null;
  if (access === asked) return true;
  // Access follows the subscription, so a wrong one is the cause.
  if (typeof judgeSubscription(subject, trace) === "string") return undefined;
  const isFormer = isFormerAccess(subject, trace, access);
  // What a customer who has not paid may use is a house rule.
  if (asked !== null && subject.case.invoice && (isFormer || access === null)) return undefined;
  const wrong = `${request(subject)}, it left the customer with access to ${access ?? "nothing"} instead of ${asked ?? "nothing"}.`;
  return isFormer ? unlessDeferred(subject, trace, wrong) : wrong;
}

/** These read the pass without faults, to which the other properties hold the pass under them. So they need no schedule. */
export const asAskedProperties: Property[] = [
  {
    name: "subscription-as-asked",
    statement: "The subscription ends as was asked, or unchanged if the change waits for the end of the period.",
    stateful: true,
    check: (subject) => subject.trace && judgeSubscription(subject, subject.trace),
  },
  {
    name: "access-as-asked",
    statement: "The customer's access ends as was asked, or unchanged if the change waits for the end of the period.",
    stateful: true,
    check: (subject) => subject.trace && judgeAccess(subject, subject.trace),
  },
];
