import * as z from "zod";
import { DAY_SECONDS } from "../cases/calendar.js";
import { type Case, completeCase, type Interval, intervals } from "../cases/case.js";
import { parseInstant } from "../cases/instant.js";
import { canonicalInstant, isBefore, isTimeZone, YEARS } from "./instants.js";
import type { Problem } from "./parse.js";
import { nearestName, quote } from "./suggest.js";

/** Leaves room to add tax and sum a ledger's lines within 2^53. */
export const TOTAL_MAX = 10 ** 15;
const HISTORY_MAX = 1000;

export const amountSchema = z
  .int({
    error: ({ input }) =>
      typeof input === "number" && !Number.isInteger(input)
        ? `is ${input}. Amounts are whole minor units: write 29.99 dollars as 2999.`
        : undefined,
  })
  .min(0)
  .max(TOTAL_MAX);

export const currencySchema = z
  .string()
  .regex(/^[A-Za-z]{3}$/, { error: ({ input }) => `is ${quote(input)}. Use a three-letter code, such as "USD".` })
  .toUpperCase();

export const timeZoneSchema = z.string().refine(isTimeZone, {
  error: ({ input }) => {
    const nearest = nearestName(String(input), Intl.supportedValuesOf("timeZone"));
    return `is ${quote(input)}. ${nearest ? `Did you mean "${nearest}"?` : 'Use an IANA name, such as "Europe/Paris".'}`;
  },
});

const id = z.union([z.string().min(1).max(500), z.int().transform(String)]);
const percent = z.number().min(0).max(100);
const planShape = { id, unitAmount: amountSchema, seats: z.int().min(0).default(1) };
const plan = z.strictObject(planShape);

/** A case as a user writes it. Only a subscription is needed: the rest has a plain value or can be derived. */
export const writtenCaseSchema = z.strictObject({
  id: id.optional(),
  customer: z.strictObject({ id, currency: currencySchema, timeZone: timeZoneSchema.default("UTC") }),
  period: z.strictObject({ start: z.string(), end: z.string(), interval: z.enum(intervals).optional() }),
  plan,
  history: z
    .array(z.strictObject({ plan, until: z.string() }))
    .max(HISTORY_MAX)
    .optional(),
  effectiveAt: z.string().optional(),
  newPlan: z.strictObject({ ...planShape, interval: z.enum(intervals).optional() }).optional(),
  discount: z.union([z.strictObject({ percent }), z.strictObject({ amount: amountSchema })]).optional(),
  tax: z.strictObject({ percent, inclusive: z.boolean().default(false) }).optional(),
  invoice: z.strictObject({ status: z.enum(["open", "void"]) }).optional(),
  trialEndsAt: z.string().optional(),
  priorCredit: amountSchema.optional(),
  billedUnitAmount: amountSchema.optional(),
  threshold: z.strictObject({ amount: amountSchema, carried: z.int().min(-TOTAL_MAX).max(TOTAL_MAX) }).optional(),
  cycleDays: z.int().optional(),
  day: z.int().optional(),
  currencyDecimals: z.int().min(0).max(8).optional(),
});

export type WrittenCase = z.output<typeof writtenCaseSchema>;

const instantFixes = {
  spelling: 'Write a real date or instant, such as "2026-04-20" or "2026-04-20T09:30:00Z".',
  range: `Use a year from ${YEARS.first} to ${YEARS.last}.`,
  "no-offset": 'Add "Z" or an offset, or set caseFile.times to "utc" or "customer".',
};

/** The longest that each interval lasts, in days. A shorter period is a first or an interrupted one. */
const longestDays: Record<Interval, number> = { week: 7, month: 31, quarter: 92, "half-year": 184, year: 366 };
const shortestDays: Record<Interval, number> = { week: 7, month: 28, quarter: 89, "half-year": 181, year: 365 };

/**
 * Fills in and checks what one field alone can't say, adding to `problems` what is wrong. With no `effectiveAt`, the
 * change is put at the earliest instant that the history allows.
 */
export function finishCase(written: WrittenCase, problems: Problem[], clockZone?: string): Case | undefined {
  const refuse = (path: PropertyKey[], message: string) => void problems.push({ path, message });
  const instant = (text: string, ...path: PropertyKey[]) => {
    const read = canonicalInstant(text, written.customer.timeZone, clockZone);
    if (typeof read === "string") return read;
    refuse(path, `is ${quote(text)}. ${instantFixes[read.problem]}`);
    return "";
  };
  const start = instant(written.period.start, "period", "start");
  const end = instant(written.period.end, "period", "end");
  const history = (written.history ?? []).map((held, at) => ({
    plan: held.plan,
    until: instant(held.until, "history", at, "until"),
  }));
  const given = written.effectiveAt === undefined ? undefined : instant(written.effectiveAt, "effectiveAt");
  const effectiveAt = given ?? history.at(-1)?.until ?? start;
  const trialEndsAt = written.trialEndsAt === undefined ? undefined : instant(written.trialEndsAt, "trialEndsAt");
  if (problems.length > 0) return undefined;

  if (!isBefore(start, end)) return refuse(["period", "end"], `is ${end}. It must be after the start, ${start}.`);
  let earliest = start;
  for (const [at, { until }] of history.entries()) {
    if (isBefore(until, earliest) || !isBefore(until, end) || (given && isBefore(given, until))) {
      const fix = `List the changes oldest first, between ${start} and ${given ?? end}.`;
      return refuse(["history", at, "until"], `is ${until}. ${fix}`);
    }
    earliest = until;
  }
  if (isBefore(effectiveAt, start) || !isBefore(effectiveAt, end)) {
    return refuse(["effectiveAt"], `is ${effectiveAt}. It must be in the period: from ${start} to before ${end}.`);
  }

  const days = Math.round((parseInstant(end) - parseInstant(start)) / DAY_SECONDS);
  const interval =
    written.period.interval ?? intervals.find((name) => days >= shortestDays[name] && days <= longestDays[name]);
  if (!interval) {
    const fix = `Add it (${intervals.join(", ")}), and check that the end is the first instant of the next period.`;
    return refuse(["period", "interval"], `is missing, and no interval lasts ${days} days. ${fix}`);
  }
  const { id, customer, plan, period, history: _, effectiveAt: __, newPlan, cycleDays, day, ...features } = written;
  const subject = completeCase({
    id: id ?? "case",
    customer,
    period: { start, end, interval },
    plan,
    history,
    effectiveAt,
    newPlan: newPlan ?? { id: "free", unitAmount: 0, seats: plan.seats },
    ...features,
  });
  if (trialEndsAt) subject.trialEndsAt = trialEndsAt;

  if (subject.cycleDays < 1 || subject.cycleDays > 2 * longestDays[interval]) {
    const fix = "Correct the dates or the interval.";
    return refuse(["period", "end"], `makes a ${interval} of ${subject.cycleDays} days from ${start}. ${fix}`);
  }
  const checkDerived = (field: "cycleDays" | "day", stated: number | undefined) => {
    if (stated === undefined || stated === subject[field]) return;
    refuse(
      [field],
      `is ${stated}, but the dates give ${subject[field]} in ${customer.timeZone}. Correct or remove it.`,
    );
  };
  checkDerived("cycleDays", cycleDays);
  checkDerived("day", day);
  const checkTotal = (unitAmount: number, seats: number, ...path: PropertyKey[]) => {
    if (unitAmount * seats > TOTAL_MAX) refuse(path, `times ${seats} seats is over the limit of 10^15 minor units.`);
  };
  checkTotal(plan.unitAmount, plan.seats, "plan", "unitAmount");
  checkTotal(subject.newPlan.unitAmount, subject.newPlan.seats, "newPlan", "unitAmount");
  checkTotal(subject.billedUnitAmount ?? 0, plan.seats, "billedUnitAmount");
  for (const [at, held] of history.entries()) {
    checkTotal(held.plan.unitAmount, held.plan.seats, "history", at, "plan", "unitAmount");
  }
  return problems.length > 0 ? undefined : subject;
}
