import type { Explainer } from "./explainer.js";

/** An agent that mostly times out is down. One that does so on a few cases hangs on those. */
export const timeouts = {
  review: (diagnosis) =>
    diagnosis.learnOfAgents((place) => {
      const { evidence, asker } = diagnosis.state;
      const trials = evidence.cases.flatMap(({ observations }) => observations[place] ?? []);
      const own = trials.filter(({ outcome }) => outcome === "answered" || outcome === "fault");
      const late = own.filter((one) => one.outcome === "fault" && one.fault === "timeout");
      return { mostlyTimesOut: asker?.mostlyTimesOut(place) || late.length * 2 > own.length };
    }),
} satisfies Explainer;
