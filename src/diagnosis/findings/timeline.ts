import { formatInstant } from "../../billing/instant.js";
import type { Invoice } from "../../cases/life/invoice.js";
import type { Life } from "../../cases/life/life.js";
import type { Answer } from "../../checks/answer.js";
import type { Cause } from "../../checks/cause.js";
import type { Expectations, ExpectedOfAgent } from "../../checks/expectations.js";
import type { Timeline } from "../../checks/finding.js";
import { Judge } from "../../checks/judge.js";
import { billedBy } from "../../checks/life/billed.js";
import { timedLife } from "../../policy/life/timed.js";
import { walk } from "../../policy/life/walk.js";
import { isNet } from "../../policy/match.js";
import type { Observation } from "../../world/observation.js";

const written = (invoices: Invoice[], asNet = false) =>
  invoices.flatMap(({ at, credit, charge, isNet = asNet }) => {
    const both = isNet ? Math.min(credit, charge) : 0;
    const amounts = { credit: credit - both, charge: charge - both, net: charge - credit };
    return isNet && credit === charge ? [] : { at: formatInstant(at), ...amounts, ...(isNet && { isNet }) };
  });

/** What the agents billed over a life, and their answers at the instant at which the cause shows, if there is one. */
export function shownOverLife(
  expectations: Expectations,
  life: Life,
  shown: { expected: ExpectedOfAgent; observation: Observation }[],
  cause: Cause | undefined,
): { timeline: Timeline; answers: Answer[] } {
  const observations = expectations.agents.map((agent) =>
    shown.flatMap((one) => (one.expected === agent ? one.observation : [])),
  );
  const judge = new Judge(expectations);
  const { mismatch, mismatches } = judge.judgeFor(cause, { case: life, observations });
  const at = cause ? mismatch?.at : mismatches.find((one) => one.at !== undefined)?.at;
  const timeline: Timeline = { ...(at !== undefined && { at: formatInstant(at) }), invoices: {}, due: {}, refused: {} };
  for (const { expected, observation } of shown) {
    if (observation.outcome !== "answered") continue;
    const { profile, target, yardstick, yardstickIsGuess, fit } = expected;
    const { invoices, refused, isLegible } = billedBy(observation, profile.chart, life, expected.isNetAlone);
    if (!isLegible) continue;
    timeline.invoices[profile.name] = written(invoices);
    timeline.refused[profile.name] = refused;
    const policy = target ?? (yardstickIsGuess ? undefined : yardstick);
    if (policy)
      timeline.due[profile.name] = written(
        walk(timedLife(life), policy, { skipped: refused }).invoices,
        isNet(fit.shows),
      );
  }
  return { timeline, answers: at === undefined ? [] : judge.judge({ case: life, observations }, at).answers };
}
