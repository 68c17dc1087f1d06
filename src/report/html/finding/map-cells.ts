import { dayNumber } from "../../../billing/calendar.js";
import { formatInstant, parseInstant } from "../../../billing/instant.js";
import { instantAt, localTime } from "../../../billing/zone.js";
import { type Case, completeCase, type Interval } from "../../../cases/case.js";
import { rederived } from "../../../cases/derive.js";
import { requestFor } from "../../../cases/request.js";
import type { Finding, MismatchRow } from "../../../checks/finding.js";
import type { AgentReport } from "../../../checks/report.js";
import { defaultPolicy, type Policy, withValue } from "../../../policy/dimensions.js";
import { asShown, isNet } from "../../../policy/match.js";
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
 * What the customer gains on a case by `stakeAgent`'s answer, against the other answer. Undefined unless the agent's
 * fitted policy gives what it really posted on the example.
 */
function gainByAnswer(finding: Finding, agents: AgentReport[]): ((subject: Case) => number) | undefined {
  const { example, answers = {}, stakeAgent } = finding;
  const dimension = asDimension(finding.dimension);
  const agent = agents.find(({ name }) => name === stakeAgent);
  const own = answers[stakeAgent ?? ""];
  const other = Object.values(answers).find((value) => value !== own);
  if (!dimension || !agent?.policy || !own || !other || [own, other].includes("undetermined")) return;

  const settled = Object.entries(agent.policy).filter(([, value]) => value !== "undetermined");
  const fitted: Policy = { ...defaultPolicy, ...Object.fromEntries(settled) };
  const [ours, theirs] = [withValue(fitted, dimension, own), withValue(fitted, dimension, other)];
  const under = (policy: Policy, subject: Case) =>
    asShown(amountsUnder(policy, requestFor(agent.role, subject)), example.shows?.[agent.name] ?? "all");
  const [due, given] = [under(ours, example.case), example.amounts[agent.name]];
  if (due.credit !== given?.credit || (isNet(example.shows?.[agent.name]) && due.charge !== given.charge)) return;
  const kept = ({ credit, charge, tax }: Amounts) => credit - charge - tax;
  return (subject) => kept(under(ours, subject)) - kept(under(theirs, subject));
}

/** The customer's gain with the example moved to each day of each period. Undefined if the answer changes no amount. */
export function computedPoints(finding: Finding, agents: AgentReport[]): Point[] | undefined {
  const { case: subject } = finding.example;
  const gain = gainByAnswer(finding, agents);
  // Earlier changes and trials are tied to their own dates, and can't be moved with the rest.
  if (!gain || subject.history.length > 0 || subject.trialEndsAt !== undefined) return;
  const points = movedCases(subject).map((moved) => ({ cycleDays: moved.cycleDays, day: moved.day, gap: gain(moved) }));
  return points.some(({ gap }) => gap !== 0) ? points : undefined;
}

function movedCases(subject: Case): Case[] {
  const { timeZone } = subject.customer;
  const timeOf = (instant: string) => localTime(timeZone, parseInstant(instant));
  const [billingTime, changeTime] = [timeOf(subject.period.start), timeOf(subject.effectiveAt)];
  return periods.flatMap(([cycleDays, interval, year, month]) => {
    const at = (daysIn: number, time: number) =>
      formatInstant(instantAt(timeZone, dayNumber(year, month, 1) + daysIn, time));
    const period = { start: at(0, billingTime), end: at(cycleDays, billingTime), interval };
    return Array.from({ length: cycleDays }, (_, daysIn) => {
      const effectiveAt = at(daysIn, daysIn === 0 ? Math.max(billingTime, changeTime) : changeTime);
      return rederived(completeCase({ ...subject, period, effectiveAt }), subject);
    });
  });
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
