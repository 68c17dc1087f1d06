import type { Example, Finding, LedgerRow } from "../checks/finding.js";
import type { Observation, TranscriptMessage } from "../world/observation.js";
import { describeSchedule } from "../world/schedule.js";
import { type Block, listBlock, type TableRow } from "./blocks.js";
import { caseFacts, moneyIn } from "./case-wording.js";
import { counted } from "./wording.js";

const NOTHING = "-";
const UNCOMPARED = "Unequal lines with no mark are not compared here, as a charge is not beside a cancellation.";
const LINES_MAX = 80;

/** One case, the ledgers side by side, and how each agent got there: under a finding, only as far as it bears on that. */
export function exampleBlocks(example: Example, finding?: Pick<Finding, "agent" | "property">): Block[] {
  const agents = Object.keys(example.observations);
  const blamed = finding?.agent;
  const isAboutConduct = finding?.property && blamed && (example.schedule || !example.amounts[blamed]);
  return [
    { kind: "facts", facts: caseFacts(example.case) },
    ...listBlock("Faults injected", example.schedule ? describeSchedule(example.schedule) : []),
    ...ledgerBlocks(example, agents),
    ...(isAboutConduct ? [] : agents).flatMap((agent) =>
      listBlock(`How ${agent}'s policy works it out`, example.arithmetic[agent] ?? []),
    ),
    ...Object.entries(example.observations)
      .filter(([agent]) => agent === (blamed ?? agent))
      .flatMap(([agent, observation]) => conductBlocks(agent, observation, finding === undefined)),
  ];
}

function ledgerBlocks({ case: subject, rows, amounts, entries }: Example, agents: string[]): Block[] {
  if (Object.keys(amounts).length === 0) return [];
  if (rows.length === 0) return [{ kind: "text", text: "Nothing was posted." }];
  const money = moneyIn(subject);
  const cells = (amountOf: (agent: string) => number | undefined) =>
    agents.map((agent) => {
      const amount = amountOf(agent);
      if (!amounts[agent]) return "no ledger";
      return amount === undefined ? NOTHING : money(amount);
    });
  const lines = rows.map(
    (row): TableRow => ({
      cells: [row.account, row.side, ...cells((agent) => row.amounts[agent])],
      mark:
        row.differs.length > 0
          ? `differs${row.differs.join() === "amount" ? "" : `: ${row.differs.join(", ")}`}`
          : undefined,
    }),
  );
  const charged = Object.values(amounts).some(({ charge }) => charge !== 0);
  const totals = (charged ? (["credit", "charge", "net"] as const) : []).map((total) => ({
    cells: [`= ${total}`, "", ...cells((agent) => amounts[agent]?.[total])],
  }));
  const isUncompared = (row: LedgerRow) =>
    row.differs.length === 0 && new Set(Object.keys(amounts).map((agent) => row.amounts[agent])).size > 1;
  const fields = new Set(rows.flatMap((row) => row.differs).filter((field) => field !== "amount"));
  const values = (agent: string, field: string) =>
    [...new Set(entries[agent]?.map((entry) => JSON.stringify(entry[field]) ?? "absent"))].join(", ");
  return [
    { kind: "table", header: ["Account", "Side", ...agents], rows: [...lines, ...totals], numbersFrom: 2 },
    ...(rows.some(isUncompared) ? [{ kind: "text", text: UNCOMPARED, tone: "quiet" } as const] : []),
    ...[...fields].flatMap((field) =>
      listBlock(
        `The field ${field}`,
        agents.map((agent) => `${agent}: ${values(agent, field)}`),
      ),
    ),
  ];
}

function conductBlocks(agent: string, observation: Observation, inFull: boolean): Block[] {
  const { trace, transcript = [], stderr = "" } = observation;
  const timeline = trace?.timeline.map(({ kind, text }) => (kind === "fault" ? `FAULT: ${text}` : text)) ?? [];
  // The prompt is the same on every case, and a finding has already quoted its own fault.
  const messages = transcript.filter(({ role }) => inFull || (role !== "system" && role !== "user"));
  const isQuoted = observation.outcome === "answered" || (observation.outcome === "fault" && !inFull);
  return [
    ...listBlock(`${agent} gave no ledger`, isQuoted ? [] : [observation.message], "bad"),
    ...listBlock(`What happened to ${agent}`, abridged(timeline)),
    ...listBlock(`${agent}'s transcript`, abridged(messages.flatMap(messageLines))),
    ...listBlock(
      `${agent} printed`,
      abridged(
        stderr
          .split("\n")
          .map((line) => line.trim())
          .filter(Boolean),
      ),
    ),
  ];
}

const MESSAGE_LENGTH_MAX = 240;

function messageLines({ role, content, toolCalls = [] }: TranscriptMessage): string[] {
  const lines = [
    ...(content ?? "")
      .split("\n")
      .filter(Boolean)
      .map((line) => `${role}: ${line}`),
    ...toolCalls.map((call) => `${role} calls ${call.name}(${call.arguments})`),
  ];
  return lines.map((line) => (line.length > MESSAGE_LENGTH_MAX ? `${line.slice(0, MESSAGE_LENGTH_MAX)}…` : line));
}

/** Keeps both ends: the start sets the scene, and the end is where it went wrong. */
function abridged(lines: string[]): string[] {
  if (lines.length <= LINES_MAX) return lines;
  const gap = `… ${counted(lines.length - LINES_MAX, "more line")}, in the JSON report …`;
  return [...lines.slice(0, LINES_MAX / 2), gap, ...lines.slice(-LINES_MAX / 2)];
}
