import type { Answer } from "../../checks/answer.js";
import { type Cause, causeKey, FLOATING_POINT, type Mismatch } from "../../checks/cause.js";
import type { Apart, Example, Finding } from "../../checks/finding.js";
import { arithmeticOf } from "../../policy/arithmetic.js";
import { netOf } from "../../policy/match.js";
import type { Recorded } from "../../world/observation.js";
import type { Diagnosis } from "../diagnosis.js";
import { describe } from "./describe.js";
import { editSteps, exampleOf, placesFor } from "./example.js";
import { areAsGiven, type StandIns, standInsFor, withoutEdit } from "./stand-ins.js";

// Where other causes also move an example's amounts, the share of its own is set apart.

/** The other causes that move a case's amounts. One that is about accounts or fields leaves them alone. */
export function alsoMoving(mismatches: Mismatch[], own: Cause): Mismatch[] {
  return mismatches.filter(
    ({ cause, gap, edit, symptomOf }) =>
      causeKey(cause) !== causeKey(own) &&
      (gap !== 0 || edit !== undefined) &&
      !symptomOf &&
      cause.kind !== "pin" &&
      (cause.kind !== "violation" || cause.property === FLOATING_POINT),
  );
}

/** A finding's example and nearest case, each with `apart` where it needs one. */
export function examplesOf(
  diagnosis: Diagnosis,
  idOf: (cause: Cause) => string,
  cause: Cause,
  shown: Recorded,
  near?: Recorded,
) {
  const { expectations, state } = diagnosis;
  const names = state.criteria.agents.map(({ name }) => name);
  const places = placesFor(expectations, cause);
  const judged = (recorded: Recorded) => {
    const observations = recorded.observations.map((trials, at) =>
      (places?.includes(at) ?? true) ? trials.slice(0, 1) : [],
    );
    return diagnosis.judge.judgeFor(cause, { ...recorded, observations });
  };
  const { mismatch, answers } = judged(shown);
  const standIns = mismatch && standInsFor(expectations, mismatch, answers);

  const laidOut = (recorded: Recorded, standIns: StandIns | undefined, about?: Cause): Example => {
    const example = exampleOf(expectations, recorded, places, about);
    const judgement = standIns && judged(recorded);
    if (!judgement || areAsGiven(standIns, judgement.answers)) return example;
    const share = shareOf(standIns, judgement.answers, example, about);
    const others = alsoMoving(judgement.mismatches, cause).map((other) => {
      const trigger = other.cause.kind === "unexplained" ? other.cause.conditions : [];
      const circumstances = { expectations, own: state.criteria.own, example, trigger, rate: undefined };
      const { title } = describe(other.cause, { ...circumstances, mismatch: other, edit: other.edit });
      return { id: idOf(other.cause), title };
    });
    return { ...example, apart: { basis: names[standIns.basis] as string, ...share, others } };
  };
  return {
    example: laidOut(shown, standIns, cause),
    nearest: near && laidOut(near, standIns && withoutEdit(standIns, mismatch?.edit)),
  };
}

function shareOf(standIns: StandIns, answers: Answer[], example: Example, cause: Cause | undefined) {
  const share: Pick<Apart, "amounts" | "arithmetic"> = { amounts: {}, arithmetic: {} };
  for (const answer of answers) {
    const { name } = answer.agent;
    const { policy, edits = [] } = standIns.at(answer.place);
    const amounts = policy ? answer.under(policy, edits) : answer.observed;
    share.amounts[name] = { ...amounts, net: netOf(amounts) };
    share.arithmetic[name] = policy
      ? [...arithmeticOf(policy, answer.terms, answer.role), ...editSteps(answer, policy, edits, cause)]
      : (example.arithmetic[name] ?? []);
  }
  return share;
}

/** Calls the other causes what the report does. One that only the example has is no finding, and loses its id. */
export function nameOthers(findings: Finding[]): void {
  const titles = new Map<string | undefined, string>(findings.map(({ id, title }) => [id, title]));
  for (const apart of findings.flatMap(({ example, nearest }) => [example.apart, nearest?.apart])) {
    if (!apart) continue;
    apart.others = apart.others.map(({ id, title }) =>
      titles.has(id) ? { id, title: titles.get(id) as string } : { title },
    );
  }
}
