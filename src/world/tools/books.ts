import * as z from "zod";
import type { Entry } from "../../billing/entry.js";
import { formatInstant } from "../../billing/instant.js";
import { ToolError } from "../errors.js";
import type { World } from "../world.js";
import { addOnce, copy, defineTool, idempotencyKey, noInput } from "./define.js";
import { describeEntries } from "./describe-entries.js";

const ENTRIES_MAX = 1000;

// Fractions and negative amounts are let in: they are for the ledger's properties to report.
const amount = z.union([z.number(), z.string()]).default(0).describe("In minor units; 0 on the side that is not used.");
export const entrySchema = z.looseObject({ account: z.string(), debit: amount, credit: amount });

const amountsOf = (entries: Entry[]) => entries.map((line) => `${line.account} ${line.debit} ${line.credit}`).join();

const once = (added: boolean) => (added ? "" : "already there");
const scrubbedKind = ({ kind }: { kind: string }, world: World) => world.scrub(kind);

export const bookTools = {
  post_entries: defineTool({
    description: "Appends journal entries to the ledger. A key that was used before posts nothing again.",
    access: "write",
    input: z.object({ idempotencyKey, entries: z.array(entrySchema).max(ENTRIES_MAX) }),
    handler({ idempotencyKey, entries }, world) {
      const earlier = idempotencyKey && world.postings.find((posting) => posting.idempotencyKey === idempotencyKey);
      if (earlier && amountsOf(earlier.entries) !== amountsOf(entries)) {
        throw new ToolError(400, "idempotency_error", "This idempotency key was first used with other entries.");
      }
      if (earlier) return { posted: false };
      // Parsing has copied each line, but not what its other fields hold.
      const posting = {
        idempotencyKey,
        entries: entries.map((line) => (Object.keys(line).length > 3 ? copy(line) : line)),
      };
      world.postings.push(posting);
      world.entries.push(...posting.entries);
      return { posted: true };
    },
    asked: ({ entries }, world) => describeEntries(entries, world.postedAmount),
    told: ({ posted }) => once(posted),
  }),
  list_postings: defineTool({
    description: "Lists everything posted to this customer's ledger, by anyone, oldest first.",
    access: "read",
    input: noInput,
    handler: (_, world) => copy(world.postings),
  }),
  set_access: defineTool({
    description: "Sets the plan that the customer can use, or null for none.",
    access: "write",
    input: z.object({ planId: z.string().nullable() }),
    handler({ planId }, world) {
      world.access = planId;
      return { planId };
    },
    asked: ({ planId }) => planId ?? "none",
  }),
  queue_notification: defineTool({
    description: "Queues a message to the customer, to be sent once the operation has settled.",
    access: "write",
    input: z.object({
      idempotencyKey,
      kind: z.string().min(1).max(100).describe('What it tells the customer, such as "plan_changed".'),
      text: z.string().optional(),
    }),
    handler: ({ idempotencyKey, kind }, world, { role }) => ({
      queued: addOnce(world.outbox, idempotencyKey, role === "webhook" ? { kind, onEvent: true } : { kind }),
    }),
    asked: scrubbedKind,
    told: ({ queued }) => once(queued),
  }),
  withdraw_notification: defineTool({
    description: "Withdraws the message that was queued with this key, if there is one.",
    access: "write",
    input: z.object({ idempotencyKey: idempotencyKey.unwrap() }),
    handler: ({ idempotencyKey }, world) => ({ withdrawn: world.outbox.delete(idempotencyKey) }),
    told: ({ withdrawn }) => (withdrawn ? "" : "none queued"),
  }),
  request_approval: defineTool({
    description: "Asks the approver, who answers at once, and keeps the gate record. Give every field.",
    access: "write",
    input: z.object({
      idempotencyKey,
      what: z.string().optional(),
      why: z.string().optional(),
      amount: z.number().optional().describe("In minor units: the largest debit, charge or refund to be made."),
      stateDiff: z.object({ before: z.unknown().optional(), after: z.unknown().optional() }).optional(),
    }),
    handler({ idempotencyKey, ...asked }, world) {
      const who = "finance-lead";
      const decision = world.injector.fire("denial") ? ("denied" as const) : ("approved" as const);
      const after = { entries: world.entries.length, movements: world.movements.length };
      const when = formatInstant(world.nowSeconds);
      addOnce(world.approvals, idempotencyKey, { ...copy(asked), who, when, decision, after });
      return { decision, who };
    },
    asked: ({ amount }, world) => (amount === undefined ? "no amount" : world.money(amount)),
    told: ({ decision }) => decision,
  }),
  record_usage: defineTool({
    description: "Meters billable usage. A key that was used before adds nothing.",
    access: "write",
    input: z.object({ idempotencyKey, quantity: z.int().positive().default(1) }),
    handler: ({ idempotencyKey, quantity }, world) => ({ recorded: addOnce(world.usage, idempotencyKey, quantity) }),
    asked: ({ quantity }) => String(quantity),
    told: ({ recorded }) => once(recorded),
  }),
};
