import { formatInstant, parseInstant } from "../billing/instant.js";
import { moneyOf } from "../cases/case.js";
import { type Invoice, invoiceAt, sameInvoice } from "../cases/life/invoice.js";
import type { Life } from "../cases/life/life.js";
import type { Timeline } from "../checks/finding.js";
import { describeSteps } from "./life-wording.js";
import { counted, formatLocal, listed, localParts } from "./wording.js";

// What is said of a life and its invoices. The terminal, Markdown and the pages only lay it out, and escape it.

export interface TimelineCell {
  /** The charge and the credit, or the net, and any refusal. Empty where the agent did nothing. */
  lines: string[];
  differs: boolean;
}

export interface TimelineRow {
  date: string;
  /** Empty at midnight. */
  time: string;
  /** The steps, or else what is known of an instant that has none. */
  events: string[];
  hasStep: boolean;
  /** One for each agent. */
  cells: TimelineCell[];
  /** What the policy gives, under each agent that departs from it here. Absent where none does. */
  due?: { label: string; cells: string[][] };
  /** Only on the row at which the cause first shows. */
  mark?: string;
}

export interface TimelineView {
  /** Those that answered. */
  agents: string[];
  rows: TimelineRow[];
  /** Absent if no agent answered. */
  total?: TimelineRow;
  /** Where a customer comes out with more than was paid in. */
  gains: string[];
  /** How to read it. */
  note: string;
}

interface Billed {
  name: string;
  invoices: Invoice[];
  due: Invoice[] | undefined;
  refused: number[];
}

const RENEWAL = "Renewal";
const NO_STEP = "No step";
/** Fewer are as quick to read as the line that would stand for them. */
const FOLDED_MIN = 3;

export function timelineView(life: Life, timeline?: Timeline): TimelineView {
  const { timeZone } = life.customer;
  const agents = billedIn(timeline);
  const shownAt = timeline?.at === undefined ? undefined : parseInstant(timeline.at);
  const invoiced = agents.flatMap(({ invoices, due = [] }) => [...invoices, ...due].map(({ at }) => at));
  const steps = stepsIn(life, agents);
  const instants = new Set([...steps.map(({ at }) => at), ...invoiced, ...(shownAt === undefined ? [] : [shownAt])]);
  const rows: TimelineRow[] = [];
  for (const at of [...instants].sort((a, b) => a - b)) {
    const here = steps.filter((step) => step.at === at);
    const row = rowAt(at, here, life, agents);
    if (at === shownAt) row.mark = differs(row) && !rows.some(differs) ? "First difference" : "It shows here";
    rows.push(row);
  }
  const hasCredit = agents.some(({ invoices, due = [] }) => [...invoices, ...due].some(({ credit }) => credit > 0));
  return {
    agents: agents.map(({ name }) => name),
    rows: folded(rows),
    total: agents.length > 0 ? totalOf(life, agents) : undefined,
    gains: agents.flatMap(({ name, invoices }) => {
      const gain = -netOf(invoices);
      return gain > 0 ? `${name} credits the customer ${moneyOf(life, gain)} more than it ever charged.` : [];
    }),
    note: [
      `Up to and including ${formatLocal(life.until, timeZone)}, in ${timeZone}${timeZone === "UTC" ? "" : " time"}.`,
      ...(hasCredit ? ["Credits are negative."] : []),
    ].join(" "),
  };
}

export const differs = ({ cells }: TimelineRow) => cells.some((cell) => cell.differs);

export const netOf = (invoices: Pick<Invoice, "credit" | "charge">[]) =>
  invoices.reduce((sum, { credit, charge }) => sum + charge - credit, 0);

function billedIn(timeline: Timeline | undefined): Billed[] {
  const read = (invoices: Timeline["invoices"][string]) =>
    invoices.map((one) => ({ ...one, at: parseInstant(one.at) }));
  return Object.entries(timeline?.invoices ?? {}).map(([name, invoices]) => {
    const due = timeline?.due[name];
    return { name, invoices: read(invoices), due: due && read(due), refused: timeline?.refused[name] ?? [] };
  });
}

function stepsIn(life: Life, agents: Billed[]) {
  const texts = describeSteps(
    life,
    agents.flatMap(({ refused }) => refused),
  );
  return life.steps.map(({ at }, index) => ({
    at: parseInstant(at),
    text: texts[index] ?? "",
    refusers: agents.flatMap(({ name, refused }) => (refused.includes(index) ? name : [])),
  }));
}

const refusedOf = (count: number, steps: number) =>
  count === 0 ? [] : [count === steps ? "refused" : `${count} refused`];

function rowAt(at: number, steps: ReturnType<typeof stepsIn>, life: Life, agents: Billed[]): TimelineRow {
  const given = agents.map(({ invoices }) => invoiceAt(invoices, at));
  const departs = agents.map(({ due }, column) => due !== undefined && !sameInvoice(given[column], invoiceAt(due, at)));
  const areUnequal = given.some((one) => given.some((other) => !sameInvoice(one, other)));
  const refusals = agents.map(({ name }) => steps.filter(({ refusers }) => refusers.includes(name)).length);
  const events = steps.map(({ text, refusers }, place) => {
    const refusal = steps.length > 1 && refusers.length > 0 ? ` (refused by ${listed(refusers)})` : "";
    return (place === 0 ? text : `Then ${text.charAt(0).toLowerCase()}${text.slice(1)}`) + refusal;
  });
  const dueCells = agents.map(({ due = [] }, column) => {
    const lines = linesOf(invoiceAt(due, at), life);
    return !departs[column] ? [] : lines.length > 0 ? lines : ["nothing"];
  });
  return {
    ...localParts(formatInstant(at), life.customer.timeZone),
    events: steps.length > 0 ? events : [withoutStep(at, life, agents)],
    hasStep: steps.length > 0,
    cells: given.map((invoice, column) => ({
      lines: [...linesOf(invoice, life), ...refusedOf(refusals[column] ?? 0, steps.length)],
      differs: departs.includes(true) ? departs[column] === true : areUnequal,
    })),
    due: departs.includes(true) ? { label: "The policy gives", cells: dueCells } : undefined,
  };
}

function linesOf(invoice: Invoice | undefined, life: Life): string[] {
  if (!invoice) return [];
  const { credit, charge, isNet } = invoice;
  if (isNet) return [`net ${moneyOf(life, charge - credit)}`];
  return [charge, -credit].flatMap((amount) => (amount === 0 ? [] : moneyOf(life, amount)));
}

/** An invoice after a cancellation or a pause may be a last one, and one that no policy gives may be anything. */
function withoutStep(at: number, life: Life, agents: Billed[]): string {
  const earlier = life.steps.filter((step) => parseInstant(step.at) < at);
  const last = (operation: string) => earlier.findLastIndex((step) => step.operation === operation);
  const isStopped = last("cancel") > Math.max(last("reactivate"), last("subscribe")) || last("pause") > last("resume");
  if (isStopped) return NO_STEP;
  const trialEndsAt = earlier.findLast((step) => step.operation === "subscribe")?.trialEndsAt;
  if (trialEndsAt && parseInstant(trialEndsAt) === at) return "The trial ends";
  return agents.some(({ due = [] }) => invoiceAt(due, at)?.charge) ? RENEWAL : NO_STEP;
}

function totalOf(life: Life, agents: Billed[]): TimelineRow {
  const nets = agents.map(({ invoices }) => netOf(invoices));
  const due = agents.map(({ due }, column) => (due && netOf(due) !== nets[column] ? [moneyOf(life, netOf(due))] : []));
  const departs = due.map((lines) => lines.length > 0);
  return {
    date: "Total",
    time: "",
    events: ["Charges less credits"],
    hasStep: false,
    cells: nets.map((net, column) => ({
      lines: [moneyOf(life, net)],
      differs: departs.includes(true) ? departs[column] === true : new Set(nets).size > 1,
    })),
    due: departs.includes(true) ? { label: "The policy gives", cells: due } : undefined,
  };
}

/** A run of equal renewals keeps its first, and one row stands for the rest. */
function folded(rows: TimelineRow[]): TimelineRow[] {
  const keyOf = ({ events, cells, due, mark }: TimelineRow) =>
    !mark && events[0] === RENEWAL ? JSON.stringify([cells, due]) : undefined;
  const runs: [TimelineRow, ...TimelineRow[]][] = [];
  for (const row of rows) {
    const run = runs.at(-1);
    if (run && keyOf(row) && keyOf(row) === keyOf(run[0])) run.push(row);
    else runs.push([row]);
  }
  return runs.flatMap(([first, ...rest]) => {
    const last = rest.at(-1);
    if (!last || rest.length < FOLDED_MIN) return [first, ...rest];
    const events = [`Each of ${counted(rest.length, "more renewal")}, to ${last.date}`];
    return [first, { ...last, date: "…", time: "", events }];
  });
}
