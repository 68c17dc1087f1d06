import type { Cause } from "../checks/cause.js";
import { sameTotals } from "../checks/diff.js";
import { answerText, dimensions } from "../policy/dimensions.js";
import type { Recorded } from "../world/observation.js";
import { exceptionIn } from "./exception.js";
import type { Inquiry } from "./inquiry.js";

/** A sentence that points at the code behind an agent's unexplained amounts, or nothing. It begins with a space. */
export async function clueTo(inquiry: Inquiry, cause: Cause, samples: Recorded[]): Promise<string> {
  if (cause.kind !== "unexplained" || cause.subject !== "amounts" || cause.agent === undefined) return "";
  const clue =
    (await memoryClue(inquiry, cause.agent, samples[0] as Recorded)) ?? answerClue(inquiry, cause.agent, samples);
  return clue ? ` ${clue}` : "";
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
