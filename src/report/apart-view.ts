import type { Example } from "../checks/finding.js";
import { isNet } from "../policy/match.js";
import { moneyIn } from "./case-wording.js";
import { formatLocal, listed } from "./wording.js";

// What is said of an example whose amounts other causes move too.

export type ApartView = NonNullable<ReturnType<typeof apartView>>;

const figureNames = ["credit", "charge", "net", "tax", "carried"] as const;

export function apartView(example: Example) {
  const { apart, shows = {} } = example;
  if (!apart) return undefined;
  const money = moneyIn(example.case);
  const at = example.timeline?.at;
  const agents = Object.entries(apart.amounts);
  const hasNet = agents.some(([name]) => isNet(shows[name]));
  const figures = figureNames.flatMap((figure) => {
    const having = agents.filter(([name, amounts]) => {
      if (figure === "net") return hasNet;
      if (figure === "tax" || figure === "carried") return true;
      return !isNet(shows[name]) && (figure === "credit" || amounts.charge !== 0);
    });
    const differs = new Set(having.map(([, amounts]) => amounts[figure])).size > 1;
    if (having.length === 0 || ((figure === "tax" || figure === "carried") && !differs)) return [];
    return { figure, differs, texts: new Map(having.map(([name, amounts]) => [name, money(amounts[figure])])) };
  });
  return {
    title: `This cause alone${at ? ` on ${formatLocal(at, example.case.customer.timeZone)}` : ""}`,
    premise: `worked out with ${agents.length > 2 ? "all" : "both"} following ${apart.basis}'s policy in everything else`,
    figures,
    arithmetic: apart.arithmetic,
    /** What the agents really gave, and where the rest belongs. */
    rest: `${reallyGiven(example)} ${whoseRest(apart.others)}`,
  };
}

function reallyGiven({ case: subject, amounts, shows = {} }: Example): string {
  const money = moneyIn(subject);
  const given = Object.entries(amounts).map(([name, { credit, charge, net }]) =>
    isNet(shows[name])
      ? `${name} gave a net of ${money(net)}`
      : `${name} credited ${money(credit)}${charge ? ` and charged ${money(charge)}` : ""}`,
  );
  return `In fact ${given.join(", and ")}.`;
}

function whoseRest(others: { id?: string | undefined; title: string }[]): string {
  if (others.length === 0) return "The rest comes from other differences between their policies.";
  const noun = others.every(({ id }) => id) ? "finding" : "cause";
  const named = others.map(({ id, title }) => `“${title.replace(/\.$/, "")}”${id ? ` (${id})` : ""}`);
  return `The rest belongs to ${others.length === 1 ? `another ${noun}` : `other ${noun}s`}: ${listed(named)}.`;
}
