import { printable, type Tone } from "./blocks.js";
import { COLUMN_WIDTH_MIN, GAP, paint, type Screen, wrap } from "./terminal-text.js";
import { differs, type TimelineRow, type TimelineView } from "./timeline-view.js";

const ARROW = " <-";
/** A longer name goes over several lines of the header, and leaves the room to the steps. */
const NAME_WIDTH_MAX = 12;

/** Each agent has a column beside the steps. Where they don't all fit, it has a line under each step. */
export function timelineLines(view: TimelineView, screen: Screen): string[] {
  const rows = [...view.rows, ...(view.total ? [view.total] : [])];
  const names = view.agents.map(printable);
  const headers = names.map((name) => piecesOf(name, NAME_WIDTH_MAX));
  const widths = headers.map((header, column) =>
    widest([
      ...header,
      ...rows.flatMap(({ cells, due }) => [...(cells[column]?.lines ?? []), ...(due?.cells[column] ?? [])]),
    ]),
  );
  const dateWidth = widest(rows.flatMap(({ date, time }) => [date, time]));
  const afterDate = screen.width - dateWidth - GAP.length;
  const room = widths.reduce(
    (left, width) => left - width - GAP.length,
    afterDate - (rows.some(differs) ? ARROW.length : 0),
  );
  const isStacked = room < COLUMN_WIDTH_MIN;
  const texts = rows.flatMap(({ events, due }) => [...events, due?.label ?? ""]).map(printable);
  const eventWidth = Math.min(isStacked ? afterDate : room, widest(["What happens", ...texts]));

  const sideBySide = (when: string[], events: string[], cells: string[][]) => {
    const words = events.flatMap((event) => wrap(printable(event), eventWidth));
    const height = Math.max(when.length, words.length, ...cells.map(({ length }) => length));
    return Array.from({ length: height }, (_, line) =>
      [
        (when[line] ?? "").padEnd(dateWidth),
        (words[line] ?? "").padEnd(eventWidth),
        ...cells.map((cell, column) => (cell[line] ?? "").padStart(widths[column] ?? 0)),
      ].join(GAP),
    );
  };
  const inColumns = (row: TimelineRow) => {
    const [first, ...rest] = sideBySide(
      whenOf(row),
      row.events,
      row.cells.map(({ lines }) => (lines.length > 0 ? lines : ["-"])),
    );
    return [
      first + (differs(row) ? ARROW : ""),
      ...rest,
      ...(row.due ? sideBySide([], [row.due.label], row.due.cells) : []),
    ];
  };
  const stacked = (row: TimelineRow) => sideBySide(whenOf(row), [...row.events, ...sentencesOf(row, names)], []);

  const header = isStacked ? [] : sideBySide(["Date"], ["What happens"], headers);
  const rule = (text: string, style: Tone) => paint(style, text.padEnd(header[0]?.length ?? screen.width, "-"), screen);
  return [
    ...header.map((line) => paint("neutral", line.trimEnd(), screen)),
    ...rows.flatMap((row) => [
      ...(row.mark ? [rule(`-- ${row.mark} `, "warn")] : row === view.total ? [rule("", "neutral")] : []),
      ...(isStacked ? stacked : inColumns)(row).map((line) =>
        paint(row.mark ? "warn" : undefined, line.trimEnd(), screen),
      ),
    ]),
  ];
}

const widest = (texts: string[]) => texts.reduce((width, { length }) => Math.max(width, length), 0);
const whenOf = ({ date, time }: TimelineRow) => (time ? [date, time] : [date]);

/** Broken after a hyphen or the like where there is one. */
function piecesOf(name: string, width: number): string[] {
  return name.match(new RegExp(`.{1,${width}}$|.{1,${width - 1}}[-_ ./]|.{${width}}`, "gu")) ?? [name];
}

/** Agents that did the same share a line. */
function sentencesOf({ cells, due }: TimelineRow, names: string[]): string[] {
  if (cells.every(({ lines, differs }) => lines.length === 0 && !differs)) return [];
  const texts = cells.map(({ lines }, column) => {
    const owed = due?.cells[column]?.join(" and ");
    return (lines.join(" and ") || "nothing") + (owed ? ` (${due?.label.toLowerCase()} ${owed})` : "");
  });
  return [...new Set(texts)].map((text, _, all) => {
    const who = all.length === 1 ? "all" : names.filter((_, column) => texts[column] === text).join(", ");
    return `- ${who}: ${text}`;
  });
}
