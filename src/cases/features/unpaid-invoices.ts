import * as z from "zod";
import { equal, flag } from "./condition.js";
import { fieldFeature } from "./define.js";

const schema = z.strictObject({ status: z.enum(["open", "void"]) });

/** `invoice` is present when this period's invoice has not been paid. */
export const unpaidInvoices = fieldFeature("invoice", schema, {
  label: "unpaid invoices",
  columns: { "invoice.status": { kind: "keyword", blank: "paid" } },
  ofOldPlan: true,
  // Crediting an unpaid invoice like a paid one is a policy, and no sign that the field goes unread.
  without: undefined,
  draw(random, draft) {
    draft.invoice = { status: random.nextBoolean() ? "open" : "void" };
  },
  // biome-ignore format: a table, one condition a line
  conditions: {
    unpaid: flag("the invoice was not paid", (c) => c.invoice !== undefined),
    invoice: equal((value) => `the invoice is ${value}`, (c) => c.invoice?.status),
  },
  facts: ({ invoice }) => ({ Invoice: invoice && (invoice.status === "open" ? "open, not paid" : "void") }),
});
