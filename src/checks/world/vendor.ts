import type { Holdings } from "../../world/holdings.js";
import type { Aftermath } from "./aftermath.js";
import { accessUnder, isFormerAccess } from "./as-asked.js";
import { isDeferred } from "./deferral.js";
import { keptBy } from "./kept.js";
import type { Rule } from "./rule.js";

function compareAccess({ subject }: Aftermath, { atProcessor, access }: Holdings): string | true | undefined {
  if (!atProcessor || access === undefined) return undefined;
  const plan = accessUnder(atProcessor);
  if (access === plan) return true;
  if (atProcessor.status === "active" && (atProcessor.inArrears || subject.case.invoice)) return undefined;
  // A change may be made at the vendor now, with no proration, while the customer keeps what they paid for.
  const deferred = isFormerAccess(subject, access) && isDeferred(subject);
  if (deferred !== false) return deferred;
  return `The customer has access to ${access ?? "nothing"}, and the vendor has the subscription ${plan === null ? "canceled" : `active on ${plan}`}.`;
}

export const agreesWithVendor: Rule = {
  name: "agrees-with-vendor",
  statement: "Once every event is delivered, the agent's own books say what the simulated vendor's do.",
  judge(aftermath) {
    const { vendorVerdict } = aftermath.trace;
    const kept = keptBy(aftermath.subject);
    if (typeof vendorVerdict === "string") return vendorVerdict;
    if (!kept?.atVendor) return undefined;
    const usual = compareAccess(aftermath, kept.expected);
    if (typeof usual === "string" || aftermath.met("lost") || !aftermath.answerable) return usual;
    return compareAccess(aftermath, kept.state) ?? usual;
  },
};
