import { resolve } from "node:path";
import * as z from "zod";
import { readJsonFile } from "../base/json-file.js";
import { quote, suggest } from "../base/suggest.js";
import { accountRoles, type Chart, charts } from "../billing/chart.js";
import { parseWith } from "./parse.js";

type ChartName = keyof typeof charts;
const chartNames = Object.keys(charts) as ChartName[];
const role = z.enum(accountRoles);

const chartSchema = z.strictObject({
  version: z
    .union([z.string().min(1), z.number().transform(String)])
    .optional()
    .describe("Change it when an account's meaning changes: earlier rulings are then flagged for review."),
  extends: z.enum(chartNames).optional().describe("The shipped chart that this one adds to. Default: standard."),
  amounts: z.enum(["minor", "decimal"]).optional().describe("Whether the agent posts 2999 or 29.99. Default: minor."),
  issuingSide: z.enum(["debit", "credit"]).optional().describe("The side that issues a credit for unused time."),
  accounts: z
    .record(z.string(), z.union([role, z.strictObject({ debit: role.optional(), credit: role.optional() })]))
    .optional()
    .describe("What each of the agent's own accounts stands for, as a whole or on each side."),
});

const isShipped = (name: string): name is ChartName => Object.hasOwn(charts, name);

export const chartReference = z.union([
  z.string().refine((name) => isShipped(name) || /[./\\]/.test(name), {
    error: ({ input }) => `is ${quote(input)}. ${suggest(input, chartNames)} A chart of your own is a .json file.`,
  }),
  chartSchema,
]);

/** A user's chart adds to the standard accounts, so it lists only the names that differ. */
export function resolveChart(reference: z.output<typeof chartReference>, directory: string): Chart {
  if (typeof reference === "string") {
    if (isShipped(reference)) return charts[reference];
    const path = resolve(directory, reference);
    return resolveChart(parseWith(chartSchema, readJsonFile(path), path), directory);
  }
  const base = charts[reference.extends ?? "standard"];
  return {
    version: reference.version ?? base.version,
    amounts: reference.amounts ?? base.amounts,
    issuingSide: reference.issuingSide ?? base.issuingSide,
    accounts: { ...base.accounts, ...reference.accounts },
  };
}
