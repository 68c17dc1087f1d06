import { scaleSqrt } from "d3-scale";
import type { Case } from "../../../cases/case.js";
import { isLife } from "../../../cases/life/life.js";
import type { Finding } from "../../../checks/finding.js";
import type { AgentReport } from "../../../checks/report.js";
import { moneyIn } from "../../case-wording.js";
import { counted, formatCount } from "../../wording.js";
import { along } from "../format.js";
import { Section } from "../parts.js";
import { type Cell, cellRows, computedMap, MAP_COLUMNS, type Point } from "./map-cells.js";

const ROW_HEIGHT = 19;
const AXIS_HEIGHT = 18;
const DAY_TICKS = [1, 5, 10, 15, 20, 25, 30];

/** A cell's colour, how strongly to show it, and its value in words. */
interface Shade {
  kind: "same" | "gains" | "loses" | "differs";
  size: number;
  text: string;
}

interface Source {
  points: Point[];
  note: string;
  labels: Partial<Record<Shade["kind"], string>>;
  shade(gaps: number[]): Shade;
}

function computed({ points, basis }: { points: Point[]; basis: string }, { example, stakeAgent }: Finding): Source {
  const money = moneyIn(example.case);
  return {
    points,
    note: `Worked out, not observed: the case above moved to each day of each period, under the policy that ${basis} was found to follow, with one answer and then the other. What other findings add is left out. A stronger colour is a wider gap.`,
    labels: {
      gains: `Customer is better off with ${stakeAgent}'s answer`,
      loses: `Customer is worse off with ${stakeAgent}'s answer`,
      same: "No difference",
    },
    shade(gaps) {
      const gap = gaps.reduce((widest, one) => (Math.abs(one) > Math.abs(widest) ? one : widest), 0);
      if (gap === 0) return { kind: "same", size: 0, text: "no difference" };
      const text = `${gaps.length > 1 ? "up to " : ""}${money(Math.abs(gap))} ${gap > 0 ? "better" : "worse"} off`;
      return { kind: gap > 0 ? "gains" : "loses", size: Math.abs(gap), text };
    },
  };
}

function observed(points: Point[], { cases }: Finding, { cycleDays, day }: Case): Source {
  const hasExample = points.length === 0 || points.some((one) => one.cycleDays === cycleDays && one.day === day);
  const which = points.length < cases ? `${formatCount(points.length)} of the` : "the";
  return {
    points: hasExample ? points : [...points, { cycleDays, day, gap: 0 }],
    note: `Observed: ${which} ${counted(cases, "case")} that showed it in this run${hasExample ? "" : ", and the case above"}. A stronger colour is more cases.`,
    labels: { differs: "Seen here", same: "Not seen, or not tested" },
    shade: ({ length }) => ({ kind: length ? "differs" : "same", size: length, text: counted(length, "case") }),
  };
}

/** A grid with a row for each length of period, and a column for each day on which the change can fall. */
export function DifferenceMap(props: { finding: Finding; agents: AgentReport[]; mismatches: Point[] }) {
  const { finding, agents, mismatches } = props;
  const subject = finding.example.case;
  // A life has many periods and changes, and so no one cell.
  if (isLife(subject)) return null;
  const worked = computedMap(finding, agents);
  const source = worked ? computed(worked, finding) : observed(mismatches, finding, subject);
  if (source.points.length === 0) return null;
  const rows = cellRows(source.points).map((row) => row.map((cell) => ({ ...cell, ...source.shade(cell.gaps) })));
  const kinds = new Set<string>(rows.flat().map(({ kind }) => kind));
  return (
    <Section title="Where in the period it happens" note={source.note}>
      <figure class="card divided">
        <div class="padded">
          <div class="map">
            <Grid rows={rows} example={subject} />
          </div>
        </div>
        <figcaption class="card-note legend">
          {Object.entries(source.labels).map(
            ([kind, label]) => kinds.has(kind) && <span class={`key cell-${kind}`}>{label}</span>,
          )}
          <span>Across: the day of the change. Down: the period's length; longer ones are squeezed to fit.</span>
        </figcaption>
      </figure>
    </Section>
  );
}

function Grid({ rows, example }: { rows: (Cell & Shade)[][]; example: Case }) {
  const cells = rows.flatMap((row, index) => row.map((cell) => ({ ...cell, y: AXIS_HEIGHT + index * ROW_HEIGHT })));
  const depth = scaleSqrt([0, Math.max(...cells.map(({ size }) => size))], [0.2, 1]);
  const box = ({ column, y }: (typeof cells)[number]) => ({
    x: along(column / MAP_COLUMNS),
    y,
    width: along(1 / MAP_COLUMNS),
    height: ROW_HEIGHT,
    rx: 3.5,
  });
  const here = cells.find(
    ({ cycleDays, firstDay, lastDay }) =>
      cycleDays === example.cycleDays && firstDay <= example.day && example.day <= lastDay,
  );
  const label = `It shows in ${cells.filter(({ size }) => size > 0).length} of the map's ${cells.length} cells`;
  return (
    <svg class="chart" height={AXIS_HEIGHT + rows.length * ROW_HEIGHT} role="img" aria-label={label}>
      {DAY_TICKS.map((day) => (
        <text x={along((day - 0.5) / MAP_COLUMNS)} y="11" text-anchor="middle">
          {day}
        </text>
      ))}
      {cells.map((cell) => (
        <>
          {cell.column === 0 && (
            <text x="-8" y={cell.y + 13.5} text-anchor="end">
              {cell.cycleDays} days
            </text>
          )}
          <rect
            class={`fill cell-${cell.kind}`}
            fill-opacity={cell.size ? depth(cell.size).toFixed(2) : undefined}
            {...box(cell)}
          >
            <title>{`${describeDays(cell)} of ${cell.cycleDays}: ${cell.text}`}</title>
          </rect>
        </>
      ))}
      {here && (
        <rect class="here" {...box(here)}>
          <title>The case above</title>
        </rect>
      )}
    </svg>
  );
}

const describeDays = ({ firstDay, lastDay }: Cell) =>
  firstDay === lastDay ? `Day ${firstDay}` : `Days ${firstDay} to ${lastDay}`;
