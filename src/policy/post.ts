import type { AccountRole } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import type { Given } from "../billing/stated.js";
import type { AgentRequest } from "../cases/request.js";
import type { Policy } from "./dimensions.js";
import type { Edit } from "./edits/edit.js";
import type { Shows } from "./match.js";
import { amountsUnder } from "./model.js";

const collectionAccounts = {
  cash: "cash",
  receivable: "accounts_receivable",
  balance: "customer_balance",
} as const satisfies Record<Policy["collection"], AccountRole>;

const settlementAccounts = {
  balance: "customer_balance",
  refund: "cash",
  receivable: "accounts_receivable",
  "deferred-revenue": "deferred_revenue",
  none: "customer_balance",
} as const satisfies Record<Policy["settlement"], AccountRole>;

/** The answer of an agent that follows this policy, as amounts if those are all that it shows. */
export function givenUnder(policy: Policy, request: AgentRequest, shows: Shows | undefined, edits?: Edit[]): Given {
  if (shows !== "lines" && shows !== "net") return { entries: entriesUnder(policy, request, edits) };
  const { credit, charge } = amountsUnder(policy, request, edits);
  return { entries: [], amounts: shows === "net" ? { net: charge - credit } : { credit, charge } };
}

/** The ledger that an agent following this policy posts, in the standard chart. */
export function entriesUnder(policy: Policy, request: AgentRequest, edits?: Edit[]): Entry[] {
  const { credit, charge, tax, carried } = amountsUnder(policy, request, edits);
  const held = carried - (request.threshold?.carried ?? 0);
  const net = charge - credit + tax - held;
  const defers = policy.settlement === "deferred-revenue";
  const offsets = request.invoice?.status === "open" && policy.openInvoice === "offset";
  const givenBack = Math.max(defers || policy.netting === "gross" ? credit : 0, -net);
  const deferred = defers ? credit : 0;

  const debits: [AccountRole, number][] = [
    ["unused_time_credit", credit],
    ["deferred_revenue", -deferred],
    [
      offsets ? "accounts_receivable" : settlementAccounts[defers ? "balance" : policy.settlement],
      deferred - givenBack,
    ],
    [collectionAccounts[policy.collection], net + givenBack],
    ["deferred_revenue", -charge],
    ["tax_payable", -tax],
    ["pending_proration", held],
  ];
  return debits
    .filter(([, amount]) => amount !== 0)
    .map(([account, amount]) => ({ account, debit: Math.max(0, amount), credit: Math.max(0, -amount) }));
}
