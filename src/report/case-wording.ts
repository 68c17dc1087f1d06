import { civilDate } from "../billing/calendar.js";
import { formatInstant, parseInstant } from "../billing/instant.js";
import { localDay, localTime } from "../billing/zone.js";
import { type Case, moneyOf, type Plan, planTotal } from "../cases/case.js";
import { allFeatures } from "../cases/features/index.js";
import type { Scenario } from "../world/observation.js";
import { describeSchedule } from "../world/schedule.js";

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** As the zone's calendars and clocks show it: "20 Apr 2026", with the time unless it is midnight. */
export function formatLocal(instant: string, timeZone: string): string {
  const seconds = parseInstant(instant);
  const { year, month, day } = civilDate(localDay(timeZone, seconds));
  const time = localTime(timeZone, seconds);
  const clock = time === 0 ? "" : ` ${formatInstant(time).slice(11, time % 60 === 0 ? 16 : 19)}`;
  return `${day} ${MONTHS[month - 1]} ${year}${clock}`;
}

export const moneyIn = (subject: Case) => (amount: number) => moneyOf(subject, amount);

function describePlan(plan: Plan, subject: Case): string {
  const money = moneyIn(subject);
  return plan.seats === 1 ? money(plan.unitAmount) : `${plan.seats} seats at ${money(plan.unitAmount)}`;
}

/** "$90.00 a month, changed to $150.00 on day 20 of 30". `caseFacts` has the rest. */
export function describeCase(subject: Case): string {
  const { plan, newPlan, period, day, cycleDays } = subject;
  const interval = newPlan.interval ? ` a ${newPlan.interval}` : "";
  const change = planTotal(newPlan) === 0 ? "ended" : `changed to ${describePlan(newPlan, subject)}${interval}`;
  return `${describePlan(plan, subject)} a ${period.interval}, ${change} on day ${day} of ${cycleDays}`;
}

export interface Fact {
  label: string;
  value: string;
}

/** Everything in a case that can bear on an amount, so that a reader can work it by hand. Times are the customer's. */
export function caseFacts(subject: Case): Fact[] {
  const { customer, period, plan, newPlan } = subject;
  const local = (instant: string) => formatLocal(instant, customer.timeZone);
  const inUtc = customer.timeZone === "UTC" ? "" : `; ${formatLocal(subject.effectiveAt, "UTC")} in UTC`;
  const facts: Record<string, string | undefined> = {
    Plan: `${describePlan(plan, subject)} a ${period.interval}`,
    "New plan":
      planTotal(newPlan) === 0 && !newPlan.interval
        ? "free"
        : `${describePlan(newPlan, subject)} a ${newPlan.interval ?? period.interval}`,
    Period: `${local(period.start)} to ${local(period.end)} (${subject.cycleDays} days, ${customer.timeZone})`,
    Change: `${local(subject.effectiveAt)} (day ${subject.day}${inUtc})`,
  };
  const words = { money: moneyIn(subject), local, plan: (held: Plan) => describePlan(held, subject) };
  for (const feature of allFeatures) Object.assign(facts, feature.facts?.(subject, words));
  return Object.entries(facts).flatMap(([label, value]) => (value ? [{ label, value }] : []));
}

/** The case's facts and the faults injected, for two examples side by side. A fact that one lacks reads "none". */
export function contrast(first: Scenario, second: Scenario): { label: string; before: string; after: string }[] {
  const factsOf = ({ case: subject, schedule }: Scenario) => {
    const facts = new Map(caseFacts(subject).map(({ label, value }) => [label, value]));
    return schedule?.faults.length ? facts.set("Faults", describeSchedule(schedule).join(" ")) : facts;
  };
  const [before, after] = [factsOf(first), factsOf(second)];
  return [...new Set([...before.keys(), ...after.keys()])].map((label) => ({
    label,
    before: before.get(label) ?? "none",
    after: after.get(label) ?? "none",
  }));
}
