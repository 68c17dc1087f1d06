import { DAY_SECONDS } from "../billing/calendar.js";
import { parseInstant } from "../billing/instant.js";
import { currencyDecimals } from "../billing/money.js";
import { isBefore } from "../billing/written-instant.js";
import { totalProblem } from "../cases/amounts.js";
import { type Case, countDays, type Interval, intervals, type Plan } from "../cases/case.js";
import { fieldFeatures } from "../cases/features/index.js";
import type { WrittenCase } from "./case-schema.js";
import { instantReader } from "./instant-reader.js";
import type { Problem } from "./parse.js";

const featureFields = new Set<string>(fieldFeatures.map(({ field }) => field));

/** Most cases of a large file have none, which their own few keys show soonest. */
function featuresOf(written: WrittenCase): typeof fieldFeatures {
  for (const key in written)
    if (featureFields.has(key)) return fieldFeatures.filter(({ field }) => written[field] !== undefined);
  return [];
}

/** A feature's field as it was written, but with each instant in it read. */
function fieldOf(
  { field, columns }: (typeof fieldFeatures)[number],
  written: WrittenCase,
  instant: ReturnType<typeof instantReader>,
): unknown {
  let value: unknown = written[field];
  for (const [path, { kind }] of Object.entries(columns)) {
    if (kind !== "instant") continue;
    if (path === field) return instant(value as string, field);
    const [group, key] = [value as Record<string, string>, path.slice(field.length + 1)];
    if (group[key]) value = { ...group, [key]: instant(group[key], field, key) };
  }
  return value;
}

/** The longest that each interval lasts, in days. A shorter period is a first or an interrupted one. */
const longestDays: Record<Interval, number> = { week: 7, month: 31, quarter: 92, "half-year": 184, year: 366 };
export const shortestDays: Record<Interval, number> = { week: 7, month: 28, quarter: 89, "half-year": 181, year: 365 };

/**
 * Fills in and checks what one field alone can't say, adding to `problems` what is wrong. With no `effectiveAt`, the
 * change is put at the earliest instant that the history allows.
 */
export function finishCase(written: WrittenCase, problems: Problem[], clockZone?: string): Case | undefined {
  const refuse = (path: PropertyKey[], message: string) => void problems.push({ path, message });
  const instant = instantReader(written.customer.timeZone, clockZone, problems);
  const start = instant(written.period.start, "period", "start");
  const end = instant(written.period.end, "period", "end");
  const history = (written.history ?? []).map((held, at) => ({
    plan: held.plan,
    until: instant(held.until, "history", at, "until"),
  }));
  const given = written.effectiveAt === undefined ? undefined : instant(written.effectiveAt, "effectiveAt");
  const effectiveAt = given ?? history.at(-1)?.until ?? start;
  const features = featuresOf(written);
  const values = features.map((feature) => fieldOf(feature, written, instant));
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
  const { customer, plan, cycleDays, day } = written;
  // A literal: a field that is added to a copy gives each case a shape of its own, which slows all that reads it.
  const subject = countDays({
    id: written.id ?? "case",
    customer,
    period: { start, end, interval },
    plan,
    history,
    effectiveAt,
    newPlan: written.newPlan ?? { id: "free", unitAmount: 0, seats: plan.seats },
    cycleDays: 0,
    day: 0,
    currencyDecimals: written.currencyDecimals ?? currencyDecimals(customer.currency),
  });
  for (const [at, { field }] of features.entries()) (subject as unknown as Record<string, unknown>)[field] = values[at];
  for (const { complete } of features) complete?.(subject, given !== undefined);
  if (subject.effectiveAt !== effectiveAt) countDays(subject);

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
  const check = (problem: string | undefined, ...path: PropertyKey[]) => problem && refuse(path, problem);
  const checkTotal = (held: Plan, ...path: PropertyKey[]) =>
    check(totalProblem(held.unitAmount, held.seats), ...path, "unitAmount");
  checkTotal(plan, "plan");
  checkTotal(subject.newPlan, "newPlan");
  for (const { field, problem } of features) check(problem?.(subject), field);
  for (const [at, held] of history.entries()) checkTotal(held.plan, "history", at, "plan");
  return problems.length > 0 ? undefined : subject;
}
