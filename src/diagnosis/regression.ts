import { charts } from "../billing/chart.js";
import { readLedger } from "../billing/ledger.js";
import { type Case, moneyOf } from "../cases/case.js";
import { featuresIn } from "../cases/features.js";
import { roles } from "../cases/request.js";
import type { Unexplained } from "../checks/cause.js";
import { sameTotals } from "../checks/diff.js";
import type { Finding } from "../checks/finding.js";
import { emptyBucket } from "../checks/tally.js";
import type { Knowledge } from "../rulings/knowledge.js";
import type { Rulebook } from "../rulings/rulebook.js";
import type { Ruling } from "../rulings/ruling.js";
import type { Recorded, Scenario } from "../world/observation.js";
import type { Lead } from "./assemble.js";
import type { Inquiry } from "./inquiry.js";
import type { RunOutline } from "./sources.js";

type Pin = Extract<Ruling, { kind: "pin" }>;

/** What the agents made of the cases that every run replays first. */
export interface Regression {
  /** The examples of the rulings that stand. */
  ruled: Recorded[];
  pins: { ruling: Pin; recorded: Recorded | undefined }[];
  /** Earlier findings whose stored cases could all be replayed. */
  findings: (Knowledge["findings"][number] & { replayed: Recorded[] })[];
}

export async function replayRegression(
  inquiry: Inquiry,
  plan: RunOutline,
  known: Rulebook & Knowledge,
): Promise<Regression> {
  const names = plan.agents.map(({ name }) => name).sort();
  // A feature that has been turned off since is one that the agents need not know.
  const isKnownToAgents = ({ case: subject }: Scenario) =>
    featuresIn(subject).every(
      (feature) => plan.settings.features.includes(feature) || isNarrowed(plan, feature, subject),
    );
  const pins = known.live.filter((ruling) => ruling.kind === "pin");
  const examples = known.live
    .flatMap((ruling) => (ruling.kind !== "pin" && ruling.example) || [])
    .filter(isKnownToAgents);
  const findings = known.findings.filter(
    ({ finding, scenarios, status }) =>
      finding.agents.toSorted().join() === names.join() &&
      finding.property !== "pinned-case" &&
      scenarios.every(isKnownToAgents) &&
      !(status === "fixed" && inquiry.isPaid()),
  );

  const keyOf = (scenario: Scenario) => JSON.stringify([scenario.case, scenario.schedule]);
  const all = [...pins.map((pin) => pin.example), ...examples, ...findings.flatMap(({ scenarios }) => scenarios)];
  const distinct = [...new Map(all.map((scenario) => [keyOf(scenario), scenario])).values()];
  const answers = new Map((await inquiry.ask(distinct, { purpose: "regression" })).map((one) => [keyOf(one), one]));
  const answersTo = (scenarios: Scenario[]) => scenarios.flatMap((scenario) => answers.get(keyOf(scenario)) ?? []);
  return {
    ruled: answersTo(examples),
    pins: pins.map((ruling) => ({ ruling, recorded: answers.get(keyOf(ruling.example)) })),
    findings: findings
      .map((row) => ({ ...row, replayed: answersTo(row.scenarios) }))
      .filter(({ replayed, scenarios }) => replayed.length > 0 && replayed.length === scenarios.length),
  };
}

function isNarrowed({ settings }: RunOutline, feature: string, { customer }: Case): boolean {
  if (feature === "currencies") return settings.currencies?.includes(customer.currency) ?? false;
  return feature === "timeZones" && (settings.timeZones?.includes(customer.timeZone) ?? false);
}

/** The triggers by which earlier findings, accepted ones and a baseline's are recognised again. */
export function knownTriggers(
  plan: Pick<RunOutline, "agents" | "baseline">,
  known: Rulebook & Knowledge,
): Unexplained[] {
  const earlier: Pick<Finding, "agent" | "subject" | "conditions">[] = [
    ...known.live.flatMap((ruling) => (ruling.kind === "acceptance" && ruling.recognisedBy) || []),
    ...(plan.baseline ?? []),
    ...known.findings.map(({ finding }) => finding),
  ];
  const triggers = earlier.flatMap(({ agent: name, subject, conditions }): Unexplained[] => {
    const agent = name === undefined ? undefined : plan.agents.findIndex((profile) => profile.name === name);
    return subject && conditions?.length && agent !== -1 ? [{ kind: "unexplained", agent, subject, conditions }] : [];
  });
  return [...new Map(triggers.map((trigger) => [JSON.stringify(trigger), trigger])).values()];
}

/** Each agent whose answer to a pinned case is not the pinned one. A pin for the other role binds only the credit. */
export function brokenPins(inquiry: Inquiry, { pins }: Pick<Regression, "pins">): Lead[] {
  return pins.flatMap(({ ruling, recorded }) => {
    if (!recorded) return [];
    const { currencyDecimals } = recorded.case;
    const money = (amount: number) => moneyOf(recorded.case, amount);
    const { readings } = inquiry.judge.judge(recorded);
    return inquiry.standard.agents.flatMap(({ role }, agent): Lead[] => {
      const [observation] = recorded.observations[agent] ?? [];
      if (observation?.outcome !== "answered" && observation?.outcome !== "fault") return [];
      const entries = ruling.expected[role] ?? roles.flatMap((other) => ruling.expected[other] ?? []);
      const expected = readLedger(entries, charts.standard, currencyDecimals);
      const ledger = readings[agent]?.ledger;
      const isWhole = ruling.expected[role] !== undefined && inquiry.standard.compare === "ledger";
      if (ledger?.credit === expected.credit && (!isWhole || sameTotals(ledger, expected))) return [];
      const gap = ledger ? ledger.credit - expected.credit : 0;
      const lines = entries.map(
        ({ account, debit, credit }) => `${debit ? "debit" : "credit"} ${account} ${money(Number(debit || credit))}`,
      );
      const right =
        gap === 0 && ledger
          ? `The right entries are: ${lines.join(", ")}.`
          : `The right credit is ${money(expected.credit)}.`;
      const cause = { kind: "pin", agent, rulingId: ruling.id } as const;
      return [
        {
          bucket: emptyBucket(cause),
          samples: [recorded],
          hit: { cause, gap, message: `${right} Pinned because: ${ruling.reason}` },
        },
      ];
    });
  });
}
