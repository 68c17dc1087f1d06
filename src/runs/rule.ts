import { wilson } from "../base/statistics.js";
import { suggest } from "../base/suggest.js";
import { UsageError } from "../base/usage-error.js";
import { charts } from "../billing/chart.js";
import type { Entry } from "../billing/entry.js";
import { readLedger } from "../billing/ledger.js";
import type { Case } from "../cases/case.js";
import { type Role, roles } from "../cases/request.js";
import type { Finding } from "../checks/finding.js";
import type { Comparison, Config } from "../config/config.js";
import { YEARS } from "../config/instants.js";
import { type Dimension, dimensionNames, valuesOf } from "../policy/dimensions.js";
import { rulebookFor } from "../rulings/rulebook.js";
import type { Ceiling, Ruling, RulingBody } from "../rulings/ruling.js";
import type { Store } from "../store/database.js";
import { approvedRulings } from "../store/rulings.js";
import { newId } from "./create-run.js";
import { knowledgeOf } from "./knowledge.js";
import type { RulingIntent } from "./library-types.js";
import { locateFinding } from "./locate.js";
import { rivalsOf } from "./ruling-log.js";

/** A gap of a unit or two is rounding, whatever the price. Anything wider grows with the price. */
const ROUNDING_GAP = 2;

/** Checks an intent and makes the ruling that it stands for. Nothing is stored. */
export function draftRuling(store: Store, config: Config, intent: RulingIntent): Ruling {
  const { author, reason, supersedes = [] } = intent;
  if (!author.trim()) throw new UsageError("A ruling needs an author.");
  if (!reason.trim()) throw new UsageError("A ruling needs a reason, for whoever reads it next year.");
  const located = "findingId" in intent && intent.findingId ? locateFinding(store, intent.findingId) : undefined;
  const finding = located?.finding;
  const comparison = intent.comparison ?? (intent.kind === "decision" ? undefined : finding?.comparison);
  const names = Object.keys(config.comparisons);
  if (intent.comparison !== undefined && !names.includes(intent.comparison)) {
    throw new UsageError(`There is no comparison "${intent.comparison}". ${suggest(intent.comparison, names)}`);
  }
  const agents = config.comparisons[comparison ?? ""]?.agents ?? Object.values(config.agents);
  const ruling: Ruling = {
    id: newId("r"),
    author,
    reason,
    at: new Date().toISOString(),
    supersedes,
    comparison,
    findingId: finding?.id,
    example: finding && { case: finding.example.case, schedule: finding.example.schedule },
    chartVersions: Object.fromEntries(agents.map(({ name, chart }) => [name, chart.version])),
    ...bodyOf(intent, finding as Finding, located?.run?.totals.cases ?? 0, config.agents),
  };
  assertFitsConfig(store, config, ruling);
  return ruling;
}

/** The configuration and its policy files rule too, and a ruling that contradicted them would stop every later run. */
function assertFitsConfig(store: Store, config: Config, ruling: Ruling): void {
  const stored = approvedRulings(store);
  const known = new Set(stored.map(({ id }) => id));
  for (const comparison of Object.values(config.comparisons)) {
    const { rulings, policy } = knowledgeOf(store, comparison);
    for (const { id } of rulings) known.add(id);
    // Whether it may replace a stored ruling is settled when it is recorded.
    const supersedes = [...ruling.supersedes, ...rivalsOf(stored, ruling).map(({ id }) => id)];
    if (ruling.kind === "decision") rulebookFor(comparison.name, [...rulings, { ...ruling, supersedes }], policy);
  }
  const unknown = ruling.supersedes.find((id) => !known.has(id));
  if (unknown) throw new UsageError(`There is no ruling "${unknown}" to supersede. List them with: ledgerdiff rulings`);
}

function bodyOf(
  intent: RulingIntent,
  finding: Finding,
  cases: number,
  agents: Record<string, Comparison["agents"][number]>,
): RulingBody {
  switch (intent.kind) {
    case "decision":
      return decision(intent, finding);
    case "acceptance": {
      const { agent, subject, conditions } = finding;
      const recognisedBy = subject && conditions ? { agent, subject, conditions } : undefined;
      const ceiling = ceilingOf(finding, cases, intent.ceiling);
      return { kind: "acceptance", findingId: finding.id, until: expiry(intent.until), ceiling, recognisedBy };
    }
    case "pin": {
      if ("case" in intent) return pin(intent.case, intent.expected);
      const role = agents[intent.agent]?.role;
      const { amounts, rows, case: subject } = finding.example;
      if (!role || !Object.hasOwn(amounts, intent.agent)) {
        throw new UsageError(
          `"${intent.agent}" gave no ledger for this example. ${suggest(intent.agent, Object.keys(amounts))}`,
        );
      }
      const entries = rows.flatMap(({ account, side, amounts: { [intent.agent]: amount } }) =>
        amount ? { account, debit: 0, credit: 0, [side]: amount } : [],
      );
      return pin(subject, { [role]: entries });
    }
    case "withdrawal":
      if (intent.supersedes.length === 0) throw new UsageError("Name the ruling to withdraw.");
      return { kind: "withdrawal" };
  }
}

function decision(intent: Extract<RulingIntent, { kind: "decision" }>, finding: Finding | undefined): RulingBody {
  const dimension = (intent.dimension ?? finding?.dimension) as Dimension | undefined;
  if (dimension === undefined) {
    throw new UsageError(
      finding
        ? `Finding ${finding.id} is not a question. Accept it, or pin the agent that is right.`
        : "Name a question or a dimension.",
    );
  }
  if (!dimensionNames.includes(dimension))
    throw new UsageError(`There is no dimension "${dimension}". ${suggest(dimension, dimensionNames)}`);
  const answers = new Map(Object.entries(finding?.answers ?? {}));
  if (intent.agent !== undefined && !answers.has(intent.agent)) {
    throw new UsageError(
      `"${intent.agent}" has no answer to this question. ${suggest(intent.agent, [...answers.keys()])}`,
    );
  }
  const value = intent.value ?? answers.get(intent.agent ?? "");
  const values = Object.fromEntries(
    roles.flatMap((role) => {
      const chosen = intent.values?.[role] ?? value;
      return chosen === undefined ? [] : [[role, chosen]];
    }),
  );
  const allowed: string[] = valuesOf[dimension];
  const wrong = Object.values(values).find((chosen) => !allowed.includes(chosen));
  if (wrong !== undefined || Object.keys(values).length === 0) {
    throw new UsageError(
      `${wrong === undefined ? "Give a value" : `"${wrong}" is not a value`} of ${dimension}: one of ${allowed.join(", ")}.`,
    );
  }
  return { kind: "decision", dimension, values };
}

/** A bare date lasts through that day, in UTC. */
function expiry(until: string): string {
  const day = until.slice(0, 10);
  const instant = new Date(until === day ? `${day}T23:59:59Z` : until);
  const isReal =
    /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(instant.getTime()) && new Date(day).toISOString().startsWith(day);
  if (!isReal) throw new UsageError(`"${until}" is not a date. Write it as 2027-06-30.`);
  if (instant.getUTCFullYear() > YEARS.last)
    throw new UsageError(`${until} is too far off. Use a year up to ${YEARS.last}.`);
  if (instant.getTime() <= Date.now())
    throw new UsageError(`${until} has already passed. Accept it until a later date.`);
  return instant.toISOString();
}

/** By default, room for twice what was seen, and for what chance could have hidden in a short run. */
function ceilingOf({ rate, largest }: Finding, cases: number, given: Partial<Ceiling> = {}): Ceiling {
  if (given.rate !== undefined && !(given.rate > 0 && given.rate <= 1)) {
    throw new UsageError(`A ceiling on the rate is a share of cases, above 0 and up to 1, not ${given.rate}.`);
  }
  const likely = cases > 0 ? wilson(Math.round(rate * cases), cases)[1] : 0;
  const ceiling = { rate: given.rate ?? Math.min(1, Number(Math.max(2 * rate, likely).toPrecision(2))) };
  if (given.amount !== undefined || given.share !== undefined)
    return { ...ceiling, amount: given.amount, share: given.share };
  if (largest.amount <= ROUNDING_GAP) return { ...ceiling, amount: largest.amount && ROUNDING_GAP };
  return { ...ceiling, share: Number(Math.max(2 * largest.share, 0.001).toPrecision(2)) };
}

function pin(subject: Case, expected: Partial<Record<Role, Entry[]>>): RulingBody {
  const ledgers = roles.flatMap((role) =>
    expected[role] ? readLedger(expected[role], charts.standard, subject.currencyDecimals) : [],
  );
  if (ledgers.length === 0)
    throw new UsageError("A pin needs the right entries, for a cancellation, a proration or both.");
  for (const { badAmount, unknownAccount, debits, credits } of ledgers) {
    const wrong = badAmount ?? unknownAccount;
    if (wrong)
      throw new UsageError(`Can't pin ${JSON.stringify(wrong)}. Use the standard accounts, and whole minor units.`);
    if (debits !== credits)
      throw new UsageError(`The entries to pin don't balance: debits ${debits}, credits ${credits}.`);
  }
  return { kind: "pin", example: { case: subject }, expected };
}
