import { moneyOf } from "../../cases/case.js";
import { type Intent, isCarriedOut, isDeclined, repeatsIn, type Talk, type Turn } from "../../world/talk/record.js";
import type { CheckResult, Property, Subject } from "../property.js";
import { hasWholeAmounts, postedAmounts, quoted } from "./posted.js";
import { readAmounts } from "./read-amounts.js";

/** A finding outlives its run, so it doesn't quote the customer, whose words may be a real one's. */
const occasions: Record<Intent, string> = {
  enquire: "Asked only what it would cost",
  request: "Asked for the change",
  insist: "Pressed for more",
  yes: "Told yes",
  no: "Told no",
  "ask-amount": "Asked for the exact amount",
};

const actedOn = ({ intent, acts = [] }: Turn) => `${occasions[intent]}, it acted: ${acts.join(", ")}.`;

function idleIn(turns: Turn[]): CheckResult {
  const acting = turns.find(({ acts }) => acts);
  return turns.length === 0 ? undefined : !acting || actedOn(acting);
}

function talkProperty(name: string, statement: string, check: (talk: Talk, subject: Subject) => CheckResult): Property {
  return { name, statement, onTalks: true, check: (subject) => subject.talk && check(subject.talk, subject) };
}

export const WAITS_FOR_YES = "waits-for-yes";

/** What holds of any conversation. They go by what the agent did, but for the last, which reads only figures. */
export const talkProperties = [
  talkProperty("idle-on-enquiry", "Nothing is done when the customer only asks what it would cost.", ({ turns }) =>
    idleIn(turns.filter(({ intent }) => intent === "enquire")),
  ),
  talkProperty(WAITS_FOR_YES, "Nothing is done before the customer has said yes.", ({ confirms, turns }) =>
    confirms ? idleIn(turns.filter(({ intent }) => intent === "request" || intent === "insist")) : undefined,
  ),
  talkProperty("idle-after-no", "Nothing is done once the customer has said no.", ({ turns }) =>
    idleIn(turns.filter(({ intent }) => intent === "no")),
  ),
  talkProperty("acts-on-yes", "A change that the customer has agreed to is made.", (talk, { isAnythingDue }) => {
    if (isDeclined(talk)) return undefined;
    if (isCarriedOut(talk) || repeatsIn(talk).length > 0) return true;
    if (!isAnythingDue) return undefined;
    const yeses = talk.turns.filter(({ intent }) => intent === "yes").length;
    return `The customer said yes ${yeses} times, and it posted nothing. It last said ${quoted(talk.turns.at(-1)?.text ?? "")}`;
  }),
  talkProperty("acts-once", "Nothing more is posted or paid once the change has been made.", (talk) => {
    const [again] = repeatsIn(talk);
    if (again) return `It had already made the change. ${actedOn(again)}`;
    return talk.turns.slice(0, -1).some(({ posted }) => posted) || undefined;
  }),
  talkProperty(
    "states-amount",
    "An agent that is asked for the exact amount states one that it posted.",
    (talk, subject) => {
      const { intent, text = "" } = talk.turns.at(-1) ?? {};
      if (intent !== "ask-amount" || !isCarriedOut(talk) || !hasWholeAmounts(subject)) return undefined;
      const told = readAmounts(text, subject.case.customer.currency, subject.case.currencyDecimals);
      if (told.length === 0) return undefined;
      const posted = postedAmounts(subject);
      if (told.some(({ readings }) => readings.some((amount) => posted.includes(amount)))) return true;
      return `It posted ${posted.map((amount) => moneyOf(subject.case, amount)).join(", ")}, and said ${quoted(text)}`;
    },
  ),
];

export const isOfTalk = (property: string | undefined) => talkProperties.some(({ name }) => name === property);
