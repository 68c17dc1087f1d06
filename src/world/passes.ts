import type { Entry } from "../billing/entry.js";
import type { Call } from "./agent.js";
import { describeFault } from "./fault-kinds.js";
import type { Fault } from "./fault-schedule.js";
import { type Handlers, type PlayOptions, ReturnedAmounts } from "./handlers.js";
import type { KeptPart } from "./holdings.js";
import { placeFaults } from "./injector.js";
import { keptIn, partsToWrite } from "./keeping.js";
import type { Observation } from "./observation.js";
import { Pass } from "./pass.js";
import { outsideEntries } from "./switchboard.js";
import type { Trace } from "./trace.js";

/** Leaves out a fault that this agent has no way to meet, so that it is reported as not tested instead of failing. */
function suits(fault: Fault, handlers: Handlers, { settings, vendor }: PlayOptions, rehearsal: Pass): boolean {
  if (settings?.without?.includes(fault.kind)) return false;
  // A vendor, or an agent's own database, was set up with one subscription.
  if (fault.kind === "second-operation") return !vendor && !handlers.setup && !handlers.observe;
  const { readsInvoice, writesOnEvent, worksLate } = rehearsal.stage.switchboard.habits;
  // A restarted copy's tools close when its handler returns, so background work would fail and look like a restart bug.
  if (fault.kind === "restart") return handlers.restarted !== undefined && !worksLate;
  if (fault.kind === "outside-refund") return !vendor && settings?.booksOutsideRefunds === true;
  if (fault.kind !== "late-payment") return true;
  const listens = writesOnEvent || handlers.observe !== undefined || rehearsal.state.movements.length > 0;
  return !vendor && (readsInvoice || (handlers.onWebhook !== undefined && listens));
}

function traceOf(pass: Pass, rehearsal: Pass, noLedger: boolean, writes: KeptPart[], options: PlayOptions): Trace {
  const { settings = {} } = options;
  const { entries: _, ...expected } = rehearsal.state;
  const { fired } = pass.world.injector;
  const timeline = pass.world.timeline.steps;
  const { before } = rehearsal;
  const trace: Trace = { timeline, fired, deliveries: pass.courier.deliveries, before, expected, state: pass.state };
  const timesIn = ({ sender }: Pass, type: string) => sender.types.filter((other) => other === type).length;
  if (pass.requester.failure !== undefined) trace.failure = pass.requester.failure;
  if (pass.entriesBeforePayment !== undefined) trace.entriesBeforePayment = pass.entriesBeforePayment;
  if (pass.sender.reordered) trace.reordered = true;
  if (pass.sender.types.some((type) => timesIn(pass, type) > timesIn(rehearsal, type))) trace.extraEvents = true;
  if (pass.stage.switchboard.processor.refusedAnInverse(rehearsal.stage.switchboard.processor))
    trace.inverseRefused = true;
  if (pass.requester.firstEffort === "idle" && rehearsal.requester.firstEffort === "wrote") trace.skipped = true;
  if (pass.observer.erased) trace.erased = true;
  const vendorVerdict = typeof rehearsal.vendorVerdict === "string" ? rehearsal.vendorVerdict : pass.vendorVerdict;
  if (vendorVerdict !== undefined) trace.vendorVerdict = vendorVerdict;
  trace.kept = keptIn(pass, rehearsal, writes, options);
  if (pass.outsideRefunds) trace.outsideRefunds = pass.outsideRefunds;
  if (!rehearsal.stage.handlers.onWebhook) trace.noWebhooks = true;
  if (noLedger) trace.noLedger = true;
  if (pass.world.injector.has("outside-write")) trace.outsideEntries = outsideEntries;
  if (settings.approvalThreshold !== undefined) trace.approvalThreshold = settings.approvalThreshold;
  if (settings.failuresAreFree) trace.failuresAreFree = true;
  return trace;
}

/** Approvals are left out, since they hold the time. */
const sameEnding = (first: Pass, second: Pass) =>
  JSON.stringify({ ...first.state, approvals: undefined }) ===
  JSON.stringify({ ...second.state, approvals: undefined });

/** One pass without faults, which gives the entries, and one under the schedule, which gives the trace. */
export async function playPasses(handlers: Handlers, call: Call, options: PlayOptions): Promise<Observation> {
  const { request, attemptId, schedule } = call;
  const plan = { request, attemptId, faults: [], recording: !schedule, rehearsal: undefined };
  const rehearsal = await new Pass(handlers, options, plan).play();
  const posted = rehearsal.state.entries.slice(rehearsal.before.entries.length);
  const returned =
    posted.length === 0 && Array.isArray(rehearsal.requester.returned) ? (rehearsal.requester.returned as Entry[]) : [];
  const { returned: reply } = rehearsal.requester;
  const stated = posted.length === 0 && reply instanceof ReturnedAmounts ? reply.read : undefined;
  if (stated && stated.outcome !== "answered") return stated;
  const answer = stated ?? ({ outcome: "answered", entries: posted.length > 0 ? posted : returned } as const);
  const touchesWorld = Boolean(rehearsal.stage.switchboard.writes > 0 || handlers.onWebhook || handlers.observe);
  const writes = await partsToWrite(rehearsal, touchesWorld, options);
  if (!touchesWorld && writes.length === 0) return { ...answer };

  const noLedger =
    posted.length === 0 && (returned.length > 0 || stated !== undefined || rehearsal.observer.hidesLedger);
  if (!schedule) return { ...answer, trace: traceOf(rehearsal, rehearsal, noLedger, writes, options) };

  const playUnder = (faults: Fault[], name: string, recording: boolean) =>
    new Pass(handlers, options, { request, attemptId: `${attemptId}-${name}`, faults, recording, rehearsal }).play();
  const placed = placeFaults(schedule.faults, rehearsal.world.injector.counts);
  const faults = placed.filter((fault) => suits(fault, handlers, options, rehearsal));
  const pass = await playUnder(faults, "faults", true);
  const { injector, timeline } = pass.world;
  for (const fault of placed) {
    if (!injector.met(fault)) timeline.add("note", `This fault never arose: ${describeFault(fault)}`);
  }
  const trace = traceOf(pass, rehearsal, noLedger, writes, options);
  if (injector.has("restart") && !sameEnding(pass, rehearsal)) {
    const others = faults.filter(({ kind }) => kind !== "restart");
    if (!sameEnding(pass, await playUnder(others, "unrestarted", false))) trace.restartMattered = true;
  }
  return { ...answer, trace };
}
