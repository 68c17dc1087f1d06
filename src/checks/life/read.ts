import { formatInstant } from "../../billing/instant.js";
import { readGiven } from "../../billing/stated.js";
import { type Billed, differingInstants, invoiceAt, sameBilling } from "../../cases/life/invoice.js";
import { isNet } from "../../policy/match.js";
import type { Observation } from "../../world/observation.js";
import { Answer } from "../answer.js";
import { checkOwn } from "../counted-checks.js";
import type { DatedCase, DatedLife } from "../dated-case.js";
import type { ExpectedOfAgent } from "../expectations.js";
import { invoiceProperties } from "../ledger-properties.js";
import type { Mismatches } from "../mismatches.js";
import type { Property } from "../property.js";
import { billedBy, type GivenOverLife } from "./billed.js";

export interface Reading {
  life: DatedLife;
  mismatches: Mismatches;
  own: Property[];
  isOutage(place: number, observation: Observation): boolean;
  count(place: number, check: string, held: boolean): void;
}

/** Checks each invoice as a ledger or as amounts of its own. Returns nothing if any can't be trusted. */
function readOne(
  agent: ExpectedOfAgent,
  given: GivenOverLife,
  { life, mismatches, count, own }: Reading,
): Billed | undefined {
  const { profile, place, isNetAlone } = agent;
  const billed = billedBy(given, profile.chart, life.source, isNetAlone);
  const invoices = given.invoices ?? [];
  const hasLedgers = invoices.some(({ amounts }) => !amounts);
  let isSound = true;
  for (const { name, onAmounts, check } of invoiceProperties) {
    if (!onAmounts && !hasLedgers) continue;
    const results = (billed.isLegible && !hasLedgers ? [] : invoices).map((one) => {
      const read = readGiven(one, profile.chart, life.case.currencyDecimals);
      const subject = {
        agent: profile,
        case: life.case,
        entries: one.entries,
        ...read,
        schedule: undefined,
        trace: undefined,
      };
      return one.amounts && !onAmounts ? true : check(subject);
    });
    const message = results.find((result) => typeof result === "string");
    count(place, name, message === undefined);
    if (message === undefined) continue;
    mismatches.violation(place, name, { gap: 0, message });
    isSound = false;
  }
  if (!isSound || !billed.isLegible) return undefined;
  for (const property of own) {
    const written = billed.invoices.map(({ at, credit, charge }) => ({ at: formatInstant(at), credit, charge }));
    const nothing = {
      ...readGiven({ entries: [] }, profile.chart, 0),
      entries: [],
      schedule: undefined,
      trace: undefined,
    };
    const lived = { life: life.source, invoices: written, refused: billed.refused };
    const result = checkOwn(property, { agent: profile, case: life.case, ...nothing, ...lived });
    if (result !== undefined) count(place, property.name, result === true);
    if (result !== undefined && result !== true)
      mismatches.violation(place, property.name, { gap: 0, message: result || "" });
  }
  return billed;
}

/** What an agent billed, if it gave a legible answer and kept to it in every trial. */
export function readTrials(agent: ExpectedOfAgent, trials: Observation[], reading: Reading): Billed | undefined {
  const { place } = agent;
  const read = trials.flatMap((trial) => {
    if (trial.outcome === "answered") return readOne(agent, trial, reading) ?? [];
    if (trial.outcome === "fault" && !reading.isOutage(place, trial))
      reading.mismatches.violation(place, trial.fault, { gap: 0, message: trial.message, isError: true });
    return [];
  });
  const [first] = read;
  const other = read.length > 1 && read.find((one) => first && !sameBilling(one, first));
  if (!first || !other) return first;
  const [at] = differingInstants(first.invoices, other.invoices);
  const [one, another] = [first, other].map(({ invoices }) => invoiceAt(invoices, at ?? 0));
  const gap = (another?.credit ?? 0) - (another?.charge ?? 0) - (one?.credit ?? 0) + (one?.charge ?? 0);
  const message = `Asked again, it ${at === undefined ? "turned down other steps" : "gave other invoices"}.`;
  reading.mismatches.unstable(place, { gap, message });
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
