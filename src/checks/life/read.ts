import { formatInstant } from "../../billing/instant.js";
import { type Given, readGiven } from "../../billing/stated.js";
import { type Billed, differingInstants, invoiceAt, sameBilling } from "../../cases/life/invoice.js";
import { isNet } from "../../policy/match.js";
import type { Observation } from "../../world/observation.js";
import { Answer } from "../answer.js";
import { checkOwn } from "../counted-checks.js";
import type { DatedCase, DatedLife } from "../dated-case.js";
import type { ExpectedOfAgent } from "../expectations.js";
import { invoiceProperties } from "../ledger-properties.js";
import type { Mismatches } from "../mismatches.js";
import type { CheckResult, Property, Subject } from "../property.js";
import { billedBy, type GivenOverLife } from "./billed.js";

/** What the judge knows of the checks. */
export interface LifeChecks {
  own: Property[];
  isOutage(place: number, observation: Observation): boolean;
  count(place: number, check: string, held: boolean): void;
}

function subjectOf({ profile }: ExpectedOfAgent, { case: outline }: DatedLife, given: Given): Subject {
  const read = readGiven(given, profile.chart, outline.currencyDecimals);
  return { agent: profile, case: outline, entries: given.entries, ...read, schedule: undefined, trace: undefined };
}

/** Checks each invoice as a ledger or as amounts of its own. Returns nothing if any can't be trusted. */
function readOne(
  agent: ExpectedOfAgent,
  given: GivenOverLife,
  life: DatedLife,
  own: Property[],
  holds: (name: string, result: CheckResult) => boolean,
): Billed | undefined {
  const billed = billedBy(given, agent.profile.chart, life.source, agent.isNetAlone);
  const { invoices = [] } = given;
  const hasLedgers = invoices.some(({ amounts }) => !amounts);
  const inDoubt = billed.isLegible && !hasLedgers ? [] : invoices;
  let isSound = billed.isLegible;
  for (const { name, onAmounts, check } of invoiceProperties) {
    if (!onAmounts && !hasLedgers) continue;
    const results = inDoubt.map((one) => (one.amounts && !onAmounts) || check(subjectOf(agent, life, one)));
    if (!holds(name, results.find((result) => typeof result === "string") ?? true)) isSound = false;
  }
  if (!isSound) return undefined;
  for (const property of own) {
    const written = billed.invoices.map(({ at, credit, charge }) => ({ at: formatInstant(at), credit, charge }));
    const lived = { life: life.source, invoices: written, refused: billed.refused };
    holds(property.name, checkOwn(property, { ...subjectOf(agent, life, { entries: [] }), ...lived }));
  }
  return billed;
}

/** What an agent billed, if it gave a legible answer and kept to it in every trial. */
export function readTrials(
  agent: ExpectedOfAgent,
  trials: Observation[],
  life: DatedLife,
  mismatches: Mismatches,
  { own, isOutage, count }: LifeChecks,
): Billed | undefined {
  const { place } = agent;
  const holds = (name: string, result: CheckResult) => {
    if (result === undefined) return true;
    count(place, name, result === true);
    if (result !== true) mismatches.violation(place, name, { gap: 0, message: result || "" });
    return result === true;
  };
  const read = trials.flatMap((trial) => {
    if (trial.outcome === "answered") return readOne(agent, trial, life, own, holds) ?? [];
    if (trial.outcome === "fault" && !isOutage(place, trial))
      mismatches.violation(place, trial.fault, { gap: 0, message: trial.message, isError: true });
    return [];
  });
  const [first] = read;
  const other = read.length > 1 && read.find((one) => first && !sameBilling(one, first));
  if (!first || !other) return first;
  const [at] = differingInstants(first.invoices, other.invoices);
  const [one, another] = [first, other].map(({ invoices }) => invoiceAt(invoices, at ?? 0));
  const gap = (another?.credit ?? 0) - (another?.charge ?? 0) - (one?.credit ?? 0) + (one?.charge ?? 0);
  const message = `Asked again, it ${at === undefined ? "turned down other steps" : "gave other invoices"}.`;
  mismatches.unstable(place, { gap, message });
  return undefined;
}

/** What was billed at one instant, as the answer to a case of one step. */
export function answerAtInstant(agent: ExpectedOfAgent, billed: Billed, dated: DatedCase, at: number): Answer {
  const { credit = 0, charge = 0, ...invoice } = invoiceAt(billed.invoices, at) ?? {};
  const isNetOnly = "isNet" in invoice ? invoice.isNet : (billed.invoices[0]?.isNet ?? isNet(agent.fit.shows));
  const answer = new Answer(agent, dated, {
    entries: [],
    amounts: isNetOnly ? { net: charge - credit } : { credit, charge },
  });
  answer.billed = billed;
  return answer;
}
