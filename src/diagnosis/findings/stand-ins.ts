import type { Answer } from "../../checks/answer.js";
import { type Cause, FLOATING_POINT, isShared, type Mismatch } from "../../checks/cause.js";
import { scopeOf } from "../../checks/conformance.js";
import type { Expectations } from "../../checks/expectations.js";
import type { Policy } from "../../policy/dimensions.js";
import { type Edit, sameEdit } from "../../policy/edits/edit.js";
import { sameAmounts } from "../../policy/match.js";
import { pairsAsking } from "./example.js";

/** What an agent is taken to do once every other cause is out of the way. Without a policy, what it really did. */
export interface StandIn {
  policy?: Policy;
  edits?: Edit[] | undefined;
}

/** The agents as they would be if they differed by one cause, and in all else followed the policy of the `basis`. */
export interface StandIns {
  basis: number;
  at(place: number): StandIn;
}

/** `answers` are those to a case that has this mismatch. Undefined if the model can't isolate its share of the amounts. */
export function standInsFor(expectations: Expectations, { cause, edit }: Mismatch, answers: Answer[]) {
  if (cause.kind === "question") return forQuestion(expectations, cause, answers);
  const blamed = answers.find(({ place, made }) => (isShared(cause) ? made : place === cause.agent));
  const policy = blamed?.expected.policy;
  if (!blamed || !policy) return undefined;
  if (cause.kind === "ruling") return forRuling(cause, blamed, answers);
  if (edit) return forEdit(cause, edit, blamed, policy);
  const isOfAmounts =
    cause.kind === "unexplained"
      ? cause.subject === "amounts"
      : cause.kind === "violation" && cause.property === FLOATING_POINT;
  return isOfAmounts ? oneApart(blamed, {}, { policy }) : undefined;
}

/** Whether the agents gave what their stand-ins would, so that there is nothing to set apart. */
export function areAsGiven(standIns: StandIns, answers: Answer[]): boolean {
  return answers.every((answer) => {
    const { policy, edits } = standIns.at(answer.place);
    return !policy || scopeOf(answer).same(answer.under(policy, edits), answer.observed);
  });
}

/** For a case on which the edit is not made. */
export function withoutEdit({ basis, at }: StandIns, edit: Edit | undefined): StandIns {
  return { basis, at: (place) => ({ ...at(place), edits: at(place).edits?.filter((one) => one !== edit) }) };
}

const oneApart = ({ place: basis }: Answer, own: StandIn, others: StandIn): StandIns => ({
  basis,
  at: (place) => (place === basis ? own : others),
});

const differ = (answer: Answer, one: StandIn, other: StandIn) =>
  !sameAmounts(answer.under(one.policy as Policy, one.edits), answer.under(other.policy as Policy, other.edits));

/** A tie, say, may arise from only one agent's count of the days. That agent is then the basis. */
function forQuestion(expectations: Expectations, cause: Extract<Cause, { kind: "question" }>, answers: Answer[]) {
  const [pair] = pairsAsking(expectations, cause.dimension);
  const question = pair?.questions.find(({ dimension }) => dimension === cause.dimension);
  for (const side of [0, 1] as const) {
    const answer = answers.find(({ place }) => place === pair?.places[side]);
    const [own, swapped] = [{ policy: pair?.policies?.[side] }, { policy: question?.policies[side] }];
    if (answer && own.policy && swapped.policy && differ(answer, own, swapped)) return oneApart(answer, own, swapped);
  }
  return undefined;
}

function forRuling({ dimension }: Extract<Cause, { kind: "ruling" }>, blamed: Answer, answers: Answer[]) {
  const { policy, target, breaks, ruled } = blamed.expected;
  const [mended, broken] = breaks.find((one) => one.dimension === dimension)?.policies ?? [];
  // A peer that is ruled to answer otherwise can't stand for the right answer.
  if (!mended || answers.some(({ expected }) => expected.ruled[dimension] !== ruled[dimension])) return undefined;
  if (differ(blamed, { policy }, { policy: mended })) return oneApart(blamed, { policy }, { policy: mended });
  const [wrong, right] = [{ policy: broken }, { policy: target }];
  return differ(blamed, wrong, right) ? oneApart(blamed, wrong, right) : undefined;
}

/** The agent's other edits stay, on both sides, only if this one changes nothing without them. */
function forEdit(cause: Cause, edit: Edit, blamed: Answer, policy: Policy) {
  const others = (blamed.made ?? []).filter((one) => !sameEdit({ ...one, line: edit.line }, edit));
  const edits = differ(blamed, { policy, edits: [edit] }, { policy }) ? [] : others;
  const edited = { policy, edits: [...edits, edit] };
  return oneApart(blamed, edited, isShared(cause) ? edited : { policy, edits });
}
