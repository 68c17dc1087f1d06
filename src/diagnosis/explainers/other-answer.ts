import type { AgentAnalysis } from "../../checks/analysis.js";
import type { Answer } from "../../checks/answer.js";
import { NET } from "../../checks/scope.js";
import { answerText, dimensionNames, dimensions, isUnusual, valuesOf, withValue } from "../../policy/dimensions.js";
import { isNet } from "../../policy/match.js";
import type { Explainer } from "./explainer.js";

/** Any answer gives a stray case or two by luck. */
const EXCEPTION = { casesMin: 4, shareMin: 0.85 };

/** An agent that leaves its policy may only be answering one question another way. */
export const otherAnswer = {
  async remark(diagnosis, { cause, cases }) {
    if (cause.subject !== "amounts" || cause.agent === undefined || cause.edit) return undefined;
    const answers = diagnosis.answersOf(cause.agent, ...cases);
    const amount = (["credit", "charge"] as const).find((name) =>
      answers.some((one) => one.due[name] !== one.observed[name]),
    );
    const other = amount && exceptionIn(answers, amount);
    if (!other) return undefined;
    const { dimension, value } = other;
    return `On these cases its ${isNet(answers[0]?.shows) ? "net" : amount} is as if it answered "${dimensions[dimension].question}" with "${answerText(dimension, value)}".`;
  },
} satisfies Explainer;

/** The one other answer that gives this amount on nearly all the cases where an agent leaves its policy. */
export function exceptionIn(departing: Answer[], amount: "credit" | "charge" = "credit"): AgentAnalysis["exception"] {
  const policy = departing[0]?.expected.policy;
  if (!policy || departing.length < EXCEPTION.casesMin) return undefined;
  const others = dimensionNames.flatMap((dimension) => valuesOf[dimension].map((value) => ({ dimension, value })));
  return others.find(({ dimension, value }) => {
    // Waiving a credit now and then is the commonest house rule, not another way of settling.
    if (isUnusual(dimension, value) || dimension === "settlement" || value === policy[dimension]) return false;
    const other = withValue(policy, dimension, value);
    const given = departing.filter((answer) =>
      isNet(answer.shows)
        ? NET.same(answer.under(other), answer.observed)
        : answer.under(other)[amount] === answer.observed[amount],
    );
    return given.length >= departing.length * EXCEPTION.shareMin;
  });
}
