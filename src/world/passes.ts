import type { Entry } from "../ledger/entry.js";
import { UsageError } from "../ledger/usage-error.js";
import type { Call } from "../observations/agent.js";
import type { Observation } from "../observations/observation.js";
import type { Fault } from "../observations/schedule.js";
import type { Trace } from "../observations/trace.js";
import { faultKinds } from "./fault-kinds.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import { placeFaults } from "./injector.js";
import { Pass } from "./pass.js";
import { outsideEntries } from "./switchboard.js";

/** Leaves out a fault that this agent has no way to meet, so that it is reported as not tested instead of failing. */
function suits(fault: Fault, handlers: Handlers, { settings, vendor }: PlayOptions, rehearsal: Pass): boolean {
  if (settings?.without?.includes(fault.kind)) return false;
  // A vendor, or an agent's own database, was set up with one subscription.
  if (fault.kind === "second-operation") return !vendor && !handlers.setup && !handlers.observe;
  if (fault.kind !== "late-payment") return true;
  const { readsInvoice, writesOnEvent } = rehearsal.stage.switchboard.habits;
  const listens = writesOnEvent || handlers.observe !== undefined || rehearsal.state.movements.length > 0;
  return !vendor && (readsInvoice || (handlers.onWebhook !== undefined && listens));
}

function traceOf(pass: Pass, rehearsal: Pass, noLedger: boolean, { settings = {} }: PlayOptions): Trace {
  const { entries: _, ...expected } = rehearsal.state;
  const { fired } = pass.world.injector;
  const { timeline } = pass.world;
  const { before } = rehearsal;
  const trace: Trace = { timeline, fired, deliveries: pass.courier.deliveries, before, expected, state: pass.state };
  const timesIn = ({ sender }: Pass, type: string) => sender.types.filter((other) => other === type).length;
  if (pass.failure !== undefined) trace.failure = pass.failure;
  if (pass.entriesBeforePayment !== undefined) trace.entriesBeforePayment = pass.entriesBeforePayment;
  if (pass.sender.reordered) trace.reordered = true;
  if (pass.sender.types.some((type) => timesIn(pass, type) > timesIn(rehearsal, type))) trace.extraEvents = true;
  if (pass.stage.switchboard.processor.refusedAnInverse(rehearsal.stage.switchboard.processor))
    trace.inverseRefused = true;
  if (pass.observer.erased) trace.erased = true;
  if (pass.vendorVerdict !== undefined) trace.vendorVerdict = pass.vendorVerdict;
  if (noLedger) trace.noLedger = true;
  if (pass.world.injector.has("outside-write")) trace.outsideEntries = outsideEntries;
  if (settings.approvalThreshold !== undefined) trace.approvalThreshold = settings.approvalThreshold;
  if (settings.failuresAreFree) trace.failuresAreFree = true;
  return trace;
}

/** One pass without faults, which gives the entries, and one under the schedule, which gives the trace. */
export async function playPasses(handlers: Handlers, call: Call, options: PlayOptions): Promise<Observation> {
  const { request, attemptId, schedule } = call;
  const { settings, vendor } = options;
  const unknown = schedule?.faults.find(({ kind }) => !faultKinds.includes(kind));
  if (unknown)
    throw new UsageError(`The schedule has a fault of kind "${unknown.kind}". Use one of: ${faultKinds.join(", ")}.`);
  const plan = { settings, vendor, request, attemptId, faults: [], recording: !schedule };
  const rehearsal = await new Pass(handlers, plan).play();
  const posted = rehearsal.state.entries.slice(rehearsal.before.entries.length);
  const returned = posted.length === 0 && Array.isArray(rehearsal.returned) ? (rehearsal.returned as Entry[]) : [];
  const entries = posted.length > 0 ? posted : returned;
  const touchesWorld = rehearsal.stage.switchboard.writes > 0 || handlers.onWebhook || handlers.observe;
  if (!touchesWorld) return { outcome: "answered", entries };

  let pass = rehearsal;
  if (schedule) {
    const placed = placeFaults(schedule.faults, rehearsal.world.injector.counts);
    const faults = placed.filter((fault) => suits(fault, handlers, options, rehearsal));
    pass = new Pass(handlers, { ...plan, attemptId: `${attemptId}-faults`, faults, recording: true, rehearsal });
    await pass.play();
  }
  const noLedger = posted.length === 0 && (returned.length > 0 || rehearsal.observer.hidesLedger);
  return { outcome: "answered", entries, trace: traceOf(pass, rehearsal, noLedger, options) };
}
