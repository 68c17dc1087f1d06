import type { Holdings } from "../../world/holdings.js";
import type { VendorBooks } from "../../world/vendor-books.js";
import type { Property, Subject } from "../property.js";
import type { Aftermath } from "./aftermath.js";
import { accessUnder, isBeyondTiming, isFormerAccess, isToldByVendor } from "./as-asked.js";
import { isDeferred } from "./deferral.js";
import { keptBy } from "./kept.js";
import { holdsIf, type Rule } from "./rule.js";
import { moneyAtVendor } from "./vendor-money.js";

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

/** What the agent booked or answered, beside what it did at the vendor. */
function gapInMoney({ subject, trace, accounts }: Aftermath): string | undefined {
  const { atVendor, movements } = trace.expected;
  const { stated } = subject;
  if (!atVendor || trace.ledgerAtVendor || (trace.noLedger && !stated && subject.entries.length === 0))
    return undefined;
  const { entries, unbilled } = atVendor;
  const cash = accounts.cash(subject.entries);
  if (cash !== 0 && movements.length === 0 && !trace.noLedger)
    return `It booked a ${cash < 0 ? "refund" : "payment"} of ${accounts.money(Math.abs(cash))}, and no money moved at the vendor.`;
  const { onAccount, net, tax } = moneyAtVendor(subject, atVendor);
  // Entries may hold a credit that the vendor doesn't know of, and the cash in books is for `cash-reconciles`.
  if (trace.noLedger ? !stated && cash === 0 && entries.length === 0 : onAccount === 0) return undefined;
  const due = stated ? net - tax : net;
  const own = stated ? stated.charge - stated.credit : cash - accounts.owed(subject.entries);
  // Books may wait for the invoice.
  if (own === due || (!trace.noLedger && own === due - unbilled)) return undefined;
  const [its, theirs] = [own, due].map((amount) => accounts.netInWords(amount));
  return `It ${trace.noLedger ? "answered with" : "booked"} ${its}, and at the vendor the customer has ${theirs}.`;
}

function ofVendorBooks(name: keyof VendorBooks["results"], statement: string): Property {
  const resultIn = ({ trace }: Subject) => trace?.expected.atVendor?.results[name];
  const failureIn = (subject: Subject) => {
    const result = resultIn(subject);
    return result === true ? undefined : result;
  };
  return {
    name,
    statement,
    stateful: true,
    check: (subject) => failureIn(subject)?.message ?? (resultIn(subject) && true),
    size: (subject) => failureIn(subject)?.amount,
  };
}

const creditOnce = ofVendorBooks(
  "credit-once",
  "At the simulated vendor, the customer gets a credit once, in one form.",
);

/** These read the pass without faults. */
export const vendorProperties = [
  creditOnce,
  ofVendorBooks("nothing-stranded", "At the simulated vendor, nothing waits for an invoice that will never come."),
];

/** Whether entries that were read from a vendor only show a misstep there, and so say nothing of the agent's policy. */
export function isMisstep(subject: Subject): boolean {
  if (!subject.trace?.ledgerAtVendor) return false;
  return isToldByVendor(subject) || isBeyondTiming(subject) || typeof creditOnce.check(subject) === "string";
}

export const rightCustomer: Rule = {
  name: "right-customer",
  statement: "At the simulated vendor, no other customer's subscription or money is touched.",
  judge: ({ trace: { expected, state } }) =>
    expected.atVendor?.harmToOthers ?? state.atVendor?.harmToOthers ?? holdsIf(state.atVendor !== undefined),
};

export const agreesWithVendor: Rule = {
  name: "agrees-with-vendor",
  statement: "Once every event is delivered, the agent's own books say what the simulated vendor's do.",
  judge(aftermath) {
    const { vendorVerdict } = aftermath.trace;
    const kept = keptBy(aftermath.subject);
    if (typeof vendorVerdict === "string") return vendorVerdict;
    if (!kept?.atVendor) return undefined;
    const money = !isBeyondTiming(aftermath.subject) && gapInMoney(aftermath);
    if (money) return money;
    const usual = compareAccess(aftermath, kept.expected);
    if (typeof usual === "string" || aftermath.met("lost") || !aftermath.answerable) return usual;
    return compareAccess(aftermath, kept.state) ?? usual;
  },
};

/** Reports list these only where an agent has a vendor. */
export const needsVendor = (name: string) => [rightCustomer, ...vendorProperties].some((one) => one.name === name);
