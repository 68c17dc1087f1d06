import { withOwnId } from "../cases/anonymous.js";
import type { Case } from "../cases/case.js";
import { type Feature, featuresIn } from "../cases/features/index.js";
import { type Cause, isShared } from "../checks/cause.js";
import { sameTotals } from "../checks/diff.js";
import { answerText, dimensions } from "../policy/dimensions.js";
import type { Recorded } from "../world/observation.js";
import { exceptionIn } from "./exception.js";
import type { Inquiry } from "./inquiry.js";

/** A sentence that points at the code behind an agent's unexplained amounts, or nothing. It begins with a space. */
export async function clueTo(inquiry: Inquiry, cause: Cause, samples: Recorded[]): Promise<string> {
  if (cause.kind !== "unexplained") return "";
  const isUnopposed = isShared(cause) || (cause.subject === "amounts" && inquiry.lens.agents.length === 1);
  const ignored = isUnopposed ? await ignoredFeature(inquiry, samples) : undefined;
  if (ignored) {
    return ` The answer is the same without "${ignored}". If that is not meant to be handled, take it out of "cases.features".`;
  }
  if (cause.subject !== "amounts" || cause.agent === undefined) return "";
  const clue =
    (await memoryClue(inquiry, cause.agent, samples[0] as Recorded)) ?? answerClue(inquiry, cause.agent, samples);
  return clue ? ` ${clue}` : "";
}

const FEATURE_CASES = { free: 6, paid: 2 };

/** The case as an agent sees it that doesn't read the feature's field. */
const without: Partial<Record<Feature, (subject: Case) => Case>> = {
  seats: (c) => ({ ...c, plan: { ...c.plan, seats: 1 }, newPlan: { ...c.newPlan, seats: 1 } }),
  discounts: ({ discount, ...c }) => c,
  tax: ({ tax, ...c }) => c,
  trials: ({ trialEndsAt, ...c }) => c,
  priorCredits: ({ priorCredit, ...c }) => c,
  intervalChanges: ({ newPlan: { interval, ...newPlan }, ...c }) => ({ ...c, newPlan }),
  threshold: ({ threshold, ...c }) => c,
  priceEdits: ({ billedUnitAmount, ...c }) => c,
};

/** A feature that all the cases have, and without which they get the same answers, and rightly. */
async function ignoredFeature(inquiry: Inquiry, samples: Recorded[]): Promise<Feature | undefined> {
  const tried = samples.slice(0, FEATURE_CASES[inquiry.isPaid() ? "paid" : "free"]);
  const amounts = (recorded: Recorded) =>
    JSON.stringify(inquiry.judge.judge(recorded).readings.map((one) => one?.observed));
  for (const [feature, strip] of Object.entries(without) as [Feature, (subject: Case) => Case][]) {
    if (!samples.every((one) => featuresIn(one.case).includes(feature))) continue;
    const twins = await inquiry.ask(
      tried.map((one) => ({ case: withOwnId(strip(one.case)) })),
      { purpose: "probes" },
    );
    const isSame = (twin: Recorded, at: number) =>
      amounts(twin) === amounts(tried[at] as Recorded) && inquiry.judge.judge(twin).departures.length === 0;
    if (twins.length === tried.length && twins.every(isSame)) return feature;
  }
  return undefined;
}

async function memoryClue({ caller, judge }: Inquiry, place: number, recorded: Recorded): Promise<string | undefined> {
  const observation = await caller?.askAfresh(place, recorded);
  if (!observation) return undefined;
  const again = { ...recorded, observations: recorded.observations.with(place, [observation]) };
  const [before, after] = [recorded, again].map((one) => judge.judge(one).readings[place]);
  if (!before || !after || sameTotals(before.ledger, after.ledger)) return undefined;
  return "A new process gives another answer, so it depends on earlier calls: look for a cache or a shared variable.";
}

/** An agent that leaves its policy may only be answering one question another way. */
function answerClue({ lens, judge }: Inquiry, place: number, samples: Recorded[]): string | undefined {
  const policy = lens.agents[place]?.policy;
  if (!policy) return undefined;
  const readings = samples.flatMap((recorded) => judge.judge(recorded).readings[place] ?? []);
  const amount = (["credit", "charge"] as const).find((name) =>
    readings.some((reading) => reading.match(policy).expected[name] !== reading.observed[name]),
  );
  const other = amount && exceptionIn(readings, policy, amount);
  if (!other) return undefined;
  const { dimension, value } = other;
  return `On these cases its ${amount} is as if it answered "${dimensions[dimension].question}" with "${answerText(dimension, value)}".`;
}
