import type { Clamp } from "../checks/alike.js";
import { sharesCredit } from "../checks/blame.js";
import { isShared } from "../checks/cause.js";
import type { Departure } from "../checks/conformance.js";
import { answersIn } from "../checks/judge.js";
import { exceptionIn } from "./exception.js";
import type { Inquiry } from "./inquiry.js";

/** Learns which agents depart together, so that a case on which only one of them shows it is taken for the same. */
export function learnHouseRules(inquiry: Inquiry): void {
  const { evidence, samples, probed, judge, lens, analysis } = inquiry;
  const askedOfAll = probed.filter(({ observations }) => observations.every((trials) => trials.length > 0));
  const shared = [...evidence, ...samples, ...askedOfAll].flatMap((recorded) => {
    const judgement = judge.judge(recorded);
    if (judgement.departures.length === 0) return [];
    const answers = answersIn(lens, judgement);
    const inCredit = sharesCredit(answers);
    const inRest =
      answers.length > 1 &&
      answers.every(({ departure }) => departure) &&
      judgement.hits.some(({ cause }) => isShared(cause));
    return inCredit || inRest ? { answers, inCredit } : [];
  });
  const credits = shared.flatMap(({ answers, inCredit }) => (inCredit ? [answers] : []));
  const clamps = new Map<string, Clamp>();
  for (const answers of credits) {
    if (new Set(answers.map(({ reading }) => reading.observed.credit)).size > 1) continue;
    for (const { reading, departure } of answers) {
      const { due, given } = departure as Departure;
      for (const decimals of [reading.case.currencyDecimals, undefined]) {
        const key = `${given.credit} ${decimals}`;
        const { least = due.credit, most = due.credit } = clamps.get(key) ?? {};
        clamps.set(key, {
          value: given.credit,
          least: Math.min(least, due.credit),
          most: Math.max(most, due.credit),
          decimals,
        });
      }
    }
  }
  inquiry.learn({
    // Any departure gives one value for one amount.
    clamps: [...clamps.values()].filter(({ value, least, most }) => value === 0 || most - least > 2),
    agents: analysis.agents.map((agent, place) => {
      const readings = credits.flatMap((answers) => answers.find((one) => one.place === place)?.reading ?? []);
      return {
        ...agent,
        houseRule: shared.some(({ answers }) => answers.some((one) => one.place === place)),
        exception: exceptionIn(readings, lens.agents[place]?.policy),
      };
    }),
  });
}
