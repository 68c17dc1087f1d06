import { nearestName } from "../base/suggest.js";
import { show } from "../base/values.js";
import type { Observation } from "../world/observation.js";
import { badReply, readAmount, whyUnreadable } from "./entries.js";

const NAMES = ["credit", "charge", "net"];
const MONEY_WORD = /amount|refund|credit|charge|debit|total|cents|due$|prorat/i;
/** Less than the smallest coin of any currency, and more than subtracting decimals can be off by. */
const NET_ERROR_MAX = 1e-4;

export const hasAmounts = ({ credit, charge, net }: Record<string, unknown>) =>
  credit !== undefined || charge !== undefined || net !== undefined;

/** An agent with tools may return whatever it likes, such as the processor's charge. Only figures are taken for amounts. */
export const hasFigures = ({ credit, charge, net }: Record<string, unknown>) =>
  [credit, charge, net].some(
    (one) => typeof one === "number" || typeof one === "bigint" || (typeof one === "string" && /^-?[\d.]+$/.test(one)),
  );

/** A field that seems meant as one of the amounts. */
export function misnamedAmount(reply: Record<string, unknown>): string | undefined {
  for (const field in reply) {
    if (field === "credit" || field === "charge" || field === "net" || field === "id") continue;
    const isFigure = reply[field] !== undefined && !Number.isNaN(Number(readAmount(reply[field])));
    if (isFigure && (MONEY_WORD.test(field) || nearestName(field, NAMES))) return field;
  }
  return undefined;
}

/** Only what can't be stored is refused: a fraction or a negative credit is left for the properties to name. */
export function readAmounts(reply: Record<string, unknown>, holder = "The reply"): Observation {
  const credit = readAmount(reply.credit);
  const charge = readAmount(reply.charge);
  const net = readAmount(reply.net);
  if (credit === undefined || charge === undefined || net === undefined) {
    const name = credit === undefined ? "credit" : charge === undefined ? "charge" : "net";
    return badReply(`${holder} has a ${name} of ${show(reply[name])}. ${whyUnreadable(reply[name])}`);
  }
  if (reply.credit === undefined && reply.charge === undefined)
    return { outcome: "answered", entries: [], amounts: { net } };
  if (reply.net !== undefined) {
    if (!(Math.abs(Number(charge) - Number(credit) - Number(net)) < NET_ERROR_MAX)) {
      const lines = `its charge of ${show(charge)} less its credit of ${show(credit)}`;
      return badReply(`${holder}'s net of ${show(net)} is not ${lines}. A net is negative when the customer is owed.`);
    }
  } else if (reply.credit === undefined || reply.charge === undefined) {
    // Read as 0, a misspelt amount would vanish from the comparison.
    const [field, lacking] = [misnamedAmount(reply), reply.credit === undefined ? "credit" : "charge"];
    if (field) return badReply(`${holder} has "${field}" but no "${lacking}". Rename it, or add "${lacking}": 0.`);
  }
  return { outcome: "answered", entries: [], amounts: { credit, charge } };
}
