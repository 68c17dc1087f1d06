import type { AgentAnalysis } from "../checks/lens.js";
import type { Reading } from "../checks/reading.js";
import { dimensionNames, isUnusual, type Policy, valuesOf, withValue } from "../policy/dimensions.js";
import { predict } from "../policy/match.js";

/** Any answer gives a stray case or two by luck. */
const EXCEPTION = { casesMin: 4, shareMin: 0.85 };

/** The one other answer that gives this amount on nearly all the cases where an agent leaves its policy. */
export function exceptionIn(
  departures: Reading[],
  policy: Policy | undefined,
  amount: "credit" | "charge" = "credit",
): AgentAnalysis["exception"] {
  if (!policy || departures.length < EXCEPTION.casesMin) return undefined;
  const answers = dimensionNames.flatMap((dimension) => valuesOf[dimension].map((value) => ({ dimension, value })));
  return answers.find(({ dimension, value }) => {
    // Waiving a credit now and then is the commonest house rule, not another way of settling.
    if (isUnusual(dimension, value) || dimension === "settlement" || value === policy[dimension]) return false;
    const other = withValue(policy, dimension, value);
    const given = departures.filter(
      ({ terms, role, observed }) => predict(other, terms, role)[amount] === observed[amount],
    );
    return given.length >= departures.length * EXCEPTION.shareMin;
  });
}
