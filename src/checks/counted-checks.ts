import { UsageError } from "../base/usage-error.js";
import { ledgerProperties } from "./ledger-properties.js";
import { laws } from "./life/laws.js";
import type { CheckResult, Property, Subject } from "./property.js";
import { talkProperties } from "./talk/properties.js";
import { worldPairProperties, worldProperties } from "./world/properties.js";

const chargeCheck = {
  name: "charge",
  statement: "The charge for a paid plan follows the same policy as the agent's credit.",
};

/** Every check that a report counts, in the report's order. */
export function countedChecks(own: Property[]): Omit<Property, "check">[] {
  const ofPairs = worldPairProperties.map((property) => ({ ...property, stateful: true }));
  return [...ledgerProperties, ...own, ...worldProperties, ...ofPairs, chargeCheck, ...laws, ...talkProperties];
}

/** Runs a property of the user's own, which may throw or return anything. */
export function checkOwn(property: Property, subject: Subject): CheckResult {
  let result: unknown;
  try {
    result =
      (property.stateful && !subject.trace) ||
      (property.onTalks && !subject.talk) ||
      !property.onLives !== !subject.life
        ? undefined
        : property.check(subject);
  } catch (error) {
    throw new UsageError(
      `Your property "${property.name}" threw on case ${subject.case.id}: ${error}. Return a sentence to fail it.`,
    );
  }
  if (result === undefined || typeof result === "boolean" || typeof result === "string") return result;
  throw new UsageError(
    `Your property "${property.name}" returned ${result}. Return true, false, a sentence, or undefined where it doesn't apply.`,
  );
}
