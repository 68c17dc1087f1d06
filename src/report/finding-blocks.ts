import { formatMoney } from "../billing/money.js";
import { type Example, type Finding, isFailing } from "../checks/finding.js";
import { answerText, type Dimension } from "../policy/dimensions.js";
import { type Block, listBlock } from "./blocks.js";
import { contrast, describeCase, type Fact, moneyIn } from "./case-wording.js";
import { exampleBlocks } from "./example-blocks.js";
import {
  counted,
  describeGap,
  describeReach,
  describeStatus,
  kindNames,
  listed,
  replayCommand,
  stakesOf,
} from "./wording.js";

export interface CommandOptions {
  /** Added to each suggested command, such as `--config billing.json`. False when nothing was stored to run them on. */
  flags?: string | false;
}

const CURRENCIES_SHOWN = 3;

export const findingHeadline = (finding: Finding) => `${kindNames[finding.kind]}: ${finding.title}`;

/** Everything about a finding but its headline. `casesRun` is the size of the run that found it. */
export function findingBlocks(finding: Finding, casesRun: number, options: CommandOptions): Block[] {
  const { id, trigger, lapsed, example, nearest, shrunk } = finding;
  // The nearest case helps where the cause has no name, or where shrinking has left little else that differs.
  const isClue = finding.kind === "unexplained" || finding.kind === "shared" || (shrunk && !finding.dimension);
  const facts = [
    ...(finding.kind === "question" ? answerFacts(finding) : []),
    ...(trigger && !finding.title.includes(trigger) ? [{ label: "When", value: trigger }] : []),
    { label: "Seen in", value: describeReach(finding, casesRun) },
    ...stakeFacts(finding),
    { label: "Finding", value: `${id} (${describeStatus(finding)})${lapsed ? `. ${lapsed}` : ""}` },
  ];
  return [
    ...(finding.kind === "question" ? [] : [{ kind: "text", text: finding.detail } as const]),
    { kind: "facts", facts },
    { kind: "text", text: shrunk ? "The simplest case that shows it:" : "A case that shows it (not shrunk):" },
    ...exampleBlocks(example, finding),
    ...(nearest && isClue ? nearestBlocks(example, nearest) : []),
    ...commandBlocks(finding, options),
  ];
}

function answerFacts({ answers = {}, dimension }: Finding) {
  return Object.entries(answers).map(([agent, value]) => ({
    label: `${agent} says`,
    value: `${answerText(dimension as Dimension, value)} (${dimension}: ${value})`,
  }));
}

/** Currencies can't be added up, and the first few give the scale. */
function stakeFacts(finding: Finding): Fact[] {
  const { stakeAgent, example } = finding;
  const stakes = stakesOf(finding, example.case.customer.currency);
  const sides = { customerLoses: "customers lose", businessLoses: "the business loses" };
  const losses = (Object.keys(sides) as (keyof typeof sides)[]).flatMap((side) => {
    const amounts = stakes
      .filter((stake) => stake[side] > 0)
      .map((stake) => formatMoney(stake[side], stake.currency, stake.decimals));
    const more = amounts.splice(CURRENCIES_SHOWN).length;
    if (more > 0) amounts.push(`more in ${counted(more, "other currency", "other currencies")}`);
    return amounts.length > 0 ? [`${sides[side]} ${listed(amounts)}`] : [];
  });
  if (losses.length === 0) return [];
  const blame = stakeAgent ? `if ${stakeAgent} is wrong, ` : "";
  const gap = describeGap(finding);
  const worst = gap ? `${gap} on one case. ` : "";
  return [{ label: "At stake", value: `${worst}Summed over these cases, ${blame}${losses.join("; ")}.` }];
}

/** Only what sets it apart from the example, since that is the clue. */
function nearestBlocks(example: Example, nearest: Example): Block[] {
  const changes = contrast(example, nearest).flatMap(({ label, before, after }) =>
    before === after ? [] : `${label}: ${after}`,
  );
  const money = moneyIn(nearest.case);
  const results = Object.entries(nearest.amounts).map(
    ([agent, { credit, charge }]) =>
      `${agent} credits ${money(credit)}${charge ? ` and charges ${money(charge)}` : ""}`,
  );
  const items = [...(changes.length > 0 ? changes : [describeCase(nearest.case)]), results.join("; ")];
  return listBlock("The nearest case without it", items.filter(Boolean));
}

function commandBlocks(finding: Finding, { flags = "" }: CommandOptions): Block[] {
  if (flags === false) return [];
  const commands = [{ purpose: "Replay", command: replayCommand(finding) }];
  if (finding.kind === "question" && isFailing(finding)) {
    const values = [...new Set(Object.values(finding.answers ?? {}))].filter((value) => value !== "undetermined");
    commands.push(
      ...values.map((value) => ({
        purpose: "Answer",
        command: `ledgerdiff rule ${finding.id} --value ${value} --reason TEXT`,
      })),
    );
  }
  if (finding.kind === "shared" && (isFailing(finding) || finding.status === "noted")) {
    const answer = (value: string) => ({
      purpose: "Answer",
      command: `ledgerdiff rule ${finding.id} --value ${value} --reason TEXT`,
    });
    commands.push(answer("intended"), answer("wrong"));
  }
  return [
    {
      kind: "commands",
      commands: commands.map((line) => ({ ...line, command: `${line.command} ${flags.trim()}`.trim() })),
    },
  ];
}
