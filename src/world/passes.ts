import type { Entry } from "../billing/entry.js";
import type { Call } from "./agent.js";
import { schedulesAtEachStep } from "./each-step.js";
import { describeFault } from "./fault-kinds.js";
import type { Fault } from "./fault-schedule.js";
import { inARow } from "./fault-space.js";
import type { Operation } from "./handler-call.js";
import { type Handlers, type PlayOptions, ReturnedAmounts } from "./handlers.js";
import type { KeptPart } from "./holdings.js";
import { placeFaults } from "./injector.js";
import { keptIn, partsToWrite } from "./keeping.js";
import { laterChanges, rehearseLater } from "./later-changes.js";
import type { Observation } from "./observation.js";
import { Pass } from "./pass.js";
import { searchSteps } from "./search-steps.js";
import { suits } from "./suits.js";
import { outsideEntries } from "./switchboard.js";
import type { Trace } from "./trace.js";

function traceOf(pass: Pass, rehearsal: Pass, noLedger: boolean, writes: KeptPart[], options: PlayOptions): Trace {
  const { settings = {} } = options;
  const { entries: _, ...expected } = rehearsal.state;
  const { fired } = pass.world.injector;
  const timeline = pass.world.timeline.steps;
  const { before } = rehearsal;
  const trace: Trace = { timeline, fired, deliveries: pass.courier.deliveries, before, expected, state: pass.state };
  const timesIn = ({ sender }: Pass, type: string) => sender.types.filter((other) => other === type).length;
  if (pass.requester.failure !== undefined) trace.failure = pass.requester.failure;
  if (pass.driver.entriesBeforePayment !== undefined) trace.entriesBeforePayment = pass.driver.entriesBeforePayment;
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
  const rehearsal = await new Pass(handlers, options, { request, attemptId, faults: [], recording: !schedule }).play();
  const { posted } = rehearsal;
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

  const suitsAgent = (fault: Fault) => suits(fault, handlers, options, rehearsal);
  const playAlone = (operation: Operation) =>
    new Pass(handlers, options, { ...operation, faults: [], recording: false }).play();

  async function observe(placed: Fault[], name: string): Promise<Observation & { trace: Trace }> {
    const faults = placed.filter(suitsAgent);
    const later = await rehearseLater(faults[0], rehearsal, playAlone);
    const plan = { request, attemptId: `${attemptId}-${name}`, faults, recording: true, rehearsal, later };
    const pass = await new Pass(handlers, options, plan).play();
    const { injector, timeline } = pass.world;
    for (const fault of placed) {
      if (!injector.met(fault)) timeline.add("note", `This fault never arose: ${describeFault(fault)}`);
    }
    const trace = traceOf(pass, rehearsal, noLedger, writes, options);
    if (later.length > 0) trace.later = laterChanges(pass, later);
    if (injector.has("restart") && !sameEnding(pass, rehearsal)) {
      const others = faults.filter(({ kind }) => kind !== "restart");
      const unrestarted = { ...plan, attemptId: `${attemptId}-unrestarted`, faults: others, recording: false };
      if (!sameEnding(pass, await new Pass(handlers, options, unrestarted).play())) trace.restartMattered = true;
    }
    return { ...answer, trace };
  }

  const { counts } = rehearsal.world.injector;
  const [first] = schedule.faults;
  if (first?.kind === "each-step" && options.search && suitsAgent(first)) {
    const schedules = schedulesAtEachStep(first.mode, (steps) => counts[steps]).filter((one) => one.every(suitsAgent));
    const found = await searchSteps(schedules, observe, options.search);
    if (found) return found;
  }
  const observation = await observe(placeFaults(schedule.faults, counts), "faults");
  if (first?.kind !== "overlap" || !(await options.search?.breaks(observation))) return observation;
  // If the two changes also go wrong one after the other, the overlap is not the cause.
  const control = await observe([inARow], "in-a-row");
  return (await options.search?.breaks(control)) ? control : observation;
}
