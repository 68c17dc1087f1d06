import type { Holdings, Kept, KeptPart } from "../../world/holdings.js";
import type { Subject } from "../property.js";

export const propertyOfPart = { subscription: "subscription-as-asked", access: "access-as-asked" } as const;

const NOTHING: Kept = { writes: [], expected: {}, state: {} };

/** The parts that the agent is known to keep, and left alone on this case. */
export function skippedParts({ keeping, trace }: Subject): KeptPart[] {
  // A trace from 0.1.0 doesn't say what was written. With no trace at all, nothing was.
  const here = trace ? trace.kept : NOTHING;
  if (!keeping || !here) return [];
  const { writes = [], owes = [] } = keeping;
  const isReported = {
    subscription: here.expected.inOwnBooks !== undefined,
    access: here.expected.access !== undefined,
  };
  return [...writes, ...owes.filter((part) => !isReported[part])].filter((part) => !here.writes.includes(part));
}

/** How the case ended for everything that the agent keeps. A part that it skipped is as it was. */
export function keptBy(subject: Subject): Kept | undefined {
  const { trace, case: played } = subject;
  const skipped = subject.keeping && skippedParts(subject);
  if (!skipped?.length) return trace?.kept;
  const here = trace?.kept ?? NOTHING;
  const filled = (holdings: Holdings, access: string | null = played.plan.id): Holdings => ({
    ...(skipped.includes("subscription") && !here.atVendor && { atProcessor: { status: "active", plan: played.plan } }),
    ...(skipped.includes("access") && { access }),
    ...holdings,
  });
  return {
    ...here,
    writes: [...here.writes, ...skipped],
    expected: filled(here.expected, trace?.expected.access),
    state: filled(here.state, trace?.state.access),
  };
}
