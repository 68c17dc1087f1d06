import type { BadSignature, Fault, FaultKind, Gap, Interleaving, ProcessorMode, Route } from "./fault-schedule.js";

export const processorFailures: Record<ProcessorMode, string> = {
  "500": "answers 500 without committing, and repeats that answer for the key",
  invalid: "is rejected as invalid, now and from then on",
  hang: "hangs until it times out, without committing",
  down: "finds the processor down, now and from then on",
  timeout: "commits, then times out",
  "502": "commits, then answers 502",
};

export const badSignatures: Record<BadSignature, string> = {
  forged: "a forged signature",
  missing: "no signature",
  tampered: "a body altered after signing",
  stale: "a signature made an hour ago",
  retired: "a signature from a retired secret",
};

const gaps: Record<Gap, string> = { "at-once": "at once", later: "an hour later", "next-day": "25 hours later" };
export const callErrors = {
  write: "fails and changes nothing",
  reply: "commits, but its reply is lost",
  read: "fails",
};

const event = (at: number | undefined) => (at === undefined ? "Every event" : `Event ${at}`);

function turns({ mode, headStart }: { mode: Interleaving; headStart: number }, one = "copy", both = "copies"): string {
  const start = headStart === 0 ? "" : `after ${headStart} of the first ${one}'s calls, `;
  return start + (mode === "lockstep" ? `the ${both} take turns` : `the second ${one} overtakes`);
}

const routes: Record<Route, string> = {
  onward: "changes plan again",
  back: "goes back to the first plan",
  "back-and-forth": "goes back to the first plan, and makes the same change again",
};

const descriptions: { [Kind in FaultKind]: (fault: Fault & { kind: Kind }) => string } = {
  processor: (fault) =>
    `${"at" in fault ? `Processor call ${fault.at}` : `The call to ${fault.call}`} ${processorFailures[fault.mode]}.`,
  decline: () => "The card is declined.",
  pending: () => "The charge is pending at first, and succeeds later.",
  crash: (fault) =>
    `The agent crashes ${fault.mode} ${"at" in fault ? `write ${fault.at}` : fault.call}, and is called again.`,
  restart: ({ mode }) =>
    `After the first attempt${mode === "after-events" ? " and its events" : ""}, the agent's process is restarted.`,
  error: ({ at, mode }) => `${mode === "read" ? "Read" : "Write"} ${at} ${callErrors[mode]}.`,
  "outside-write": ({ at }) => `Someone else posts to the ledger after write ${at}.`,
  "outside-refund": () => "Afterwards, someone refunds part of the period's payment at the processor, twice.",
  signature: ({ at, mode }) =>
    mode === "rotating"
      ? `${event(at)} is signed with two secrets, as during a rotation.`
      : `${event(at)} first arrives with ${badSignatures[mode]}.`,
  replay: ({ at, mode }) => `${event(at)} is delivered again ${gaps[mode]}.`,
  race: (fault) => `${event(fault.at)} is delivered twice at once: ${turns(fault)}.`,
  redelivery: ({ mode, write }) =>
    `On the first delivery of every event, the handler ${mode === "crash" ? "crashes" : "meets an error"} at its write ${write}.`,
  delay: ({ at }) => `${event(at)} arrives after all the others.`,
  shuffle: ({ order }) => `All events arrive after the operation, shuffled (order ${order}).`,
  early: ({ at }) => `${event(at)} that the agent causes arrives before its own call returns.`,
  lost: ({ at }) => `${event(at)} that the agent causes is never delivered.`,
  "late-payment": () => "The period's payment lands only after the operation was asked for.",
  "long-wait": () => "Retries and deliveries wait 25 hours, past the life of an idempotency key.",
  repeat: ({ mode }) => `The operation is asked for again ${gaps[mode]}.`,
  "double-submit": (fault) => `The operation is asked for twice at once: ${turns(fault)}.`,
  "second-operation": () => "The customer then does the same with a second, identical subscription.",
  denial: () => "The approver says no.",
  "next-change": ({ mode }) => `The customer then ${routes[mode]}.`,
  overlap: (fault) => `Before the change is made, the customer asks for another: ${turns(fault, "request", "two")}.`,
  resubscribe: () => "The customer subscribes again before the event for the cancellation arrives.",
  "same-second": () => "All events are created in the same second.",
  "twin-events": () => "Each payment is announced by two kinds of event.",
  "refund-fails": () => "A day after it was accepted, the refund fails.",
  "each-step": ({ mode }) => `Each of the agent's steps meets a fault in turn${mode ? ` (${mode})` : ""}.`,
};

/** These are judged against an ending of their own, or stand for whole schedules, so no other fault goes with them. */
export const loneKinds = [
  "second-operation",
  "next-change",
  "overlap",
  "resubscribe",
  "twin-events",
  "each-step",
] as const satisfies FaultKind[];

export const faultKinds = Object.keys(descriptions) as FaultKind[];

export function describeFault(fault: Fault): string {
  return (descriptions[fault.kind] as (fault: Fault) => string)(fault);
}
