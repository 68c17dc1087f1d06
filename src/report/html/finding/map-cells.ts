import { dayNumber } from "../../../cases/calendar.js";
import { type Case, completeCase, type Interval } from "../../../cases/case.js";
import { formatInstant, parseInstant } from "../../../cases/instant.js";
import { requestFor } from "../../../cases/request.js";
import { instantAt, localTime } from "../../../cases/zone.js";
import type { Finding, Mismatch } from "../../../observations/finding.js";
import type { AgentReport } from "../../../observations/report.js";
import { defaultPolicy, type Policy } from "../../../policy/dimensions.js";
import { amountsUnder } from "../../../policy/model.js";
import { asDimension } from "../format.js";

export type Point = Pick<Mismatch, "cycleDays" | "day" | "gap">;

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
 * What the customer gains by `stakeAgent`'s answer, against the other answer, were the example moved to each day of
 * each period. Undefined unless the agent's fitted policy gives what it really posted on the example, and the answer
 * changes an amount.
 */
export function computedPoints(finding: Finding, agents: AgentReport[]): Point[] | undefined {
  const { example, answers = {}, stakeAgent } = finding;
  const dimension = asDimension(finding.dimension);
  const agent = agents.find(({ name }) => name === stakeAgent);
  const own = answers[stakeAgent ?? ""];
  const other = Object.values(answers).find((value) => value !== own);
  // Earlier changes and trials are tied to their own dates, and can't be moved with the rest.
  const movable = example.case.history.length === 0 && example.case.trialEndsAt === undefined;
  if (!dimension || !agent?.policy || !movable || !own || !other || [own, other].includes("undetermined")) return;

  const settled = Object.entries(agent.policy).filter(([, value]) => value !== "undetermined");
  const under = (value: string, subject: Case) =>
    amountsUnder(
      { ...defaultPolicy, ...Object.fromEntries(settled), [dimension]: value } as Policy,
      requestFor(agent.role, subject),
    );
  if (under(own, example.case).credit !== example.amounts[agent.name]?.credit) return;

  const points = movedCases(example.case).map((subject) => {
    const [mine, theirs] = [under(own, subject), under(other, subject)];
    const gap = mine.credit - mine.charge - mine.tax - (theirs.credit - theirs.charge - theirs.tax);
    return { cycleDays: subject.cycleDays, day: subject.day, gap };
  });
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
      return completeCase({ ...subject, period, effectiveAt });
    });
  });
}

export const MAP_COLUMNS = 31;

export interface Cell {
  cycleDays: number;
  column: number;
  firstDay: number;
  lastDay: number;
  gaps: number[];
}

/** A row for each length of period. A period longer than a month puts several days in each cell. */
export function cellRows(points: Point[]): Cell[][] {
  const lengths = [...new Set(points.map(({ cycleDays }) => cycleDays))].sort((a, b) => a - b);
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
