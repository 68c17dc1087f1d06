import { dayNumber } from "../../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../../billing/instant.js";
import { instantAt, localDay, localTime } from "../../../billing/zone.js";
import { type Case, completeCase, type Interval } from "../../../cases/case.js";
import { rederived } from "../../../cases/derive.js";
import { isLife } from "../../../cases/life/life.js";
import { requestFor } from "../../../cases/request.js";
import type { Finding, MismatchRow } from "../../../checks/finding.js";
import type { AgentReport } from "../../../checks/report.js";
import { defaultPolicy, type Policy, withValue } from "../../../policy/dimensions.js";
import { asShown } from "../../../policy/match.js";
import { type Amounts, amountsUnder } from "../../../policy/model.js";
import { asDimension } from "../../wording.js";

export type Point = Pick<MismatchRow, "cycleDays" | "day" | "gap">;

/** A real period of each common length, by its first date. */
const periods: [cycleDays: number, interval: Interval, year: number, month: number][] = [
  [7, "week", 2026, 6],
  [28, "month", 2026, 2],
  [29, "month", 2028, 2],
  [30, "month", 2026, 4],
  [31, "month", 2026, 1],
  [91, "quarter", 2026, 4],
  [365, "year", 2026, 1],
  [366, "year", 2028, 1],
];

/**
 * What the customer gains on a case by `stakeAgent`'s answer against the other, under one agent's fitted policy.
 * Undefined unless that policy gives the example's amounts, and the answer makes a difference there.
 */
function gainByAnswer(finding: Finding, shown: Case, agent: AgentReport): ((subject: Case) => number) | undefined {
  const { example, answers = {}, stakeAgent = "" } = finding;
  const dimension = asDimension(finding.dimension);
  const own = answers[stakeAgent];
  const other = [answers[agent.name], ...Object.values(answers)].find((value) => value && value !== own);
  if (!dimension || !agent.policy || !own || !other || [own, other].includes("undetermined")) return;

  const settled = Object.entries(agent.policy).filter(([, value]) => value !== "undetermined");
  const fitted: Policy = { ...defaultPolicy, ...Object.fromEntries(settled) };
  const [ours, theirs] = [withValue(fitted, dimension, own), withValue(fitted, dimension, other)];
  const under = (policy: Policy, subject: Case) =>
    asShown(amountsUnder(policy, requestFor(agent.role, subject)), example.shows?.[agent.name] ?? "all");
  const due = under(answers[agent.name] === own ? ours : theirs, shown);
  const given = (example.apart ?? example).amounts[agent.name];
  if (due.credit !== given?.credit || due.charge !== given.charge) return;
  const kept = ({ credit, charge, tax }: Amounts) => credit - charge - tax;
  const gain = (subject: Case) => kept(under(ours, subject)) - kept(under(theirs, subject));
  return gain(shown) === 0 ? undefined : gain;
}

/** The customer's gain with the example moved to each day of each period, and the agent whose policy it is worked from. */
export function computedMap(finding: Finding, agents: AgentReport[]): { basis: string; points: Point[] } | undefined {
  const { case: subject, apart, amounts } = finding.example;
  // Earlier changes and trials are tied to their own dates, and can't be moved with the rest.
  if (isLife(subject) || subject.history.length > 0 || subject.trialEndsAt !== undefined) return undefined;
  for (const basis of apart ? [apart.basis] : Object.keys(amounts)) {
    const agent = agents.find(({ name }) => name === basis);
    const gain = agent && gainByAnswer(finding, subject, agent);
    if (!gain) continue;
    const points = movedCases(subject).map((one) => ({ cycleDays: one.cycleDays, day: one.day, gap: gain(one) }));
    return { basis, points };
  }
  return undefined;
}

/** The row of the example's length is the example's own period, and its cell the example itself. */
function movedCases(subject: Case): Case[] {
  const { timeZone } = subject.customer;
  const timeOf = (instant: string) => localTime(timeZone, parseInstant(instant));
  const [billingTime, changeTime] = [timeOf(subject.period.start), timeOf(subject.effectiveAt)];
  const at = (day: number, time: number) => formatInstant(instantAt(timeZone, day, time));
  const eachDay = (period: Case["period"], cycleDays: number) => {
    const firstDay = localDay(timeZone, parseInstant(period.start));
    return Array.from({ length: cycleDays }, (_, daysIn) => {
      const effectiveAt = at(firstDay + daysIn, daysIn === 0 ? Math.max(billingTime, changeTime) : changeTime);
      return rederived(completeCase({ ...subject, period, effectiveAt }), subject);
    });
  };
  const others = periods.flatMap(([cycleDays, interval, year, month]) => {
    const first = dayNumber(year, month, 1);
    const period = { start: at(first, billingTime), end: at(first + cycleDays, billingTime), interval };
    return cycleDays === subject.cycleDays ? [] : eachDay(period, cycleDays);
  });
  const own = eachDay(subject.period, subject.cycleDays).map((one) => (one.day === subject.day ? subject : one));
  return [...others, ...own];
}

export const MAP_COLUMNS = 31;
/** Always drawn, since an empty row is what shows that a finding keeps to one length. */
const MONTH_LENGTHS = [28, 29, 30, 31];

export interface Cell {
  cycleDays: number;
  column: number;
  firstDay: number;
  lastDay: number;
  gaps: number[];
}

/** A row for each length of period. A period longer than a month puts several days in each cell. */
export function cellRows(points: Point[]): Cell[][] {
  const lengths = [...new Set([...MONTH_LENGTHS, ...points.map(({ cycleDays }) => cycleDays)])].sort((a, b) => a - b);
  return lengths.map((cycleDays) => {
    const columns = Math.min(cycleDays, MAP_COLUMNS);
    const daysBefore = (column: number) => Math.floor((column * cycleDays) / columns);
    const inRow = points.filter((point) => point.cycleDays === cycleDays);
    return Array.from({ length: columns }, (_, column) => {
      const [firstDay, lastDay] = [daysBefore(column) + 1, daysBefore(column + 1)];
      const gaps = inRow.filter(({ day }) => day >= firstDay && day <= lastDay).map(({ gap }) => gap);
      return { cycleDays, column, firstDay, lastDay, gaps };
    });
  });
}
