import type { Fault } from "./fault-schedule.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import type { Pass } from "./pass.js";

/** Whether this agent has a way to meet the fault. One that it hasn't is reported as not tested, instead of failing. */
export function suits(fault: Fault, handlers: Handlers, { settings, vendor }: PlayOptions, rehearsal: Pass): boolean {
  if (settings?.without?.includes(fault.kind)) return false;
  const { readsInvoice, updatesWhenAsked, writesOnEvent, worksLate } = rehearsal.stage.switchboard.habits;
  // A vendor, or an agent's own database, was set up for one operation on one subscription.
  const takesMore = !vendor && !handlers.setup && !handlers.observe;
  const hearsTheWorld = !vendor && handlers.onWebhook !== undefined;
  const isChange = rehearsal.world.first.request.operation === "change";
  switch (fault.kind) {
    case "second-operation":
      return takesMore;
    case "next-change":
      return takesMore && isChange;
    // Where the world makes the change, which of two requests wins is not the agent's doing.
    case "overlap":
      return takesMore && isChange && updatesWhenAsked;
    case "resubscribe":
      return takesMore && hearsTheWorld;
    case "same-second":
    case "twin-events":
    case "refund-fails":
      return hearsTheWorld;
    // A restarted copy's tools close when its handler returns, so background work would fail and look like a restart bug.
    case "restart":
      return handlers.restarted !== undefined && !worksLate;
    case "outside-refund":
      return !vendor && settings?.booksOutsideRefunds === true;
    case "late-payment": {
      const listens = writesOnEvent || handlers.observe !== undefined || rehearsal.state.movements.length > 0;
      return (!vendor && readsInvoice) || (hearsTheWorld && listens);
    }
    default:
      return true;
  }
}
