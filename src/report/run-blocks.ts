import { type Finding, isFailing } from "../checks/finding.js";
import { countedChecks } from "../checks/judge.js";
import type { AgentReport, PropertyResult, Report } from "../checks/report.js";
import { type Block, listBlock, type Tone } from "./blocks.js";
import type { Fact } from "./case-wording.js";
import type { CommandOptions } from "./finding-blocks.js";
import { providerTable } from "./providers.js";
import {
  counted,
  describeProblems,
  describeRevision,
  describeStatus,
  describeTotals,
  featureName,
  formatCount,
  formatDuration,
  kindNames,
  listed,
  obstaclesOf,
} from "./wording.js";

export function verdictTone({ verdict, run }: Report): Tone {
  if (verdict === "pass") return "good";
  return verdict === "fail" || run.status === "failed" ? "bad" : "warning";
}

/** Every finding on one line each, failing or not. */
export function findingsTable(findings: Finding[]): Block[] {
  if (findings.length === 0) return [];
  const rows = findings.map((finding, index) => ({
    cells: [
      `${index + 1}`,
      kindNames[finding.kind],
      finding.title,
      describeStatus(finding),
      formatCount(finding.cases),
    ],
  }));
  return [{ kind: "table", header: ["No.", "Kind", "Finding", "Status", "Cases"], rows, numbersFrom: 4 }];
}

/** What was run, and everything that limits what the verdict means. */
export function runBlocks(report: Report): Block[] {
  return [
    { kind: "facts", facts: runFacts(report).filter(({ value }) => value) },
    ...providerBlocks(report),
    ...listBlock("Notes", report.notes),
    ...listBlock("Calls without an answer", describeProblems(report), "warning"),
    ...listBlock("Why this run can't pass", obstaclesOf(report), "warning"),
  ];
}

function providerBlocks({ providers }: Report): Block[] {
  if (!providers?.rows.length) return [];
  const { header, rows, notes } = providerTable(providers);
  return [
    { kind: "table", header, rows: rows.map((cells) => ({ cells })), numbersFrom: 1 },
    ...listBlock("Providers", notes),
  ];
}

function runFacts({ run, totals, agents, features, properties }: Report): Fact[] {
  const planned = totals.cases < run.casesPlanned && !run.shard ? ` (${formatCount(run.casesPlanned)} planned)` : "";
  const duration = run.durationMs === undefined ? "" : `, in ${formatDuration(run.durationMs)}`;
  const tested = properties.filter(({ checked }) => checked > 0);
  const underFaults = agents.some(({ stateful }) => stateful)
    ? []
    : countedChecks([]).filter(({ stateful }) => stateful);
  const outOfReach = properties.filter(
    ({ name, checked }) => checked === 0 && underFaults.some((property) => property.name === name),
  );
  const untested = [
    properties
      .filter((property) => property.checked === 0 && !outOfReach.includes(property))
      .map(({ name }) => name)
      .join(", "),
    ...partlyTested(tested),
    ...rulingsWith("not-checked", agents),
    outOfReach.length > 0 &&
      `${counted(outOfReach.length, "property", "properties")} of subscriptions, webhooks, retries and rollback (no agent is stateful)`,
  ];
  const simulated = agents.filter((agent) => agent.simulated).map(({ name }) => name);
  const facts = {
    Run: `${run.id}, comparison ${run.comparison}, seed ${run.seed}${duration}`,
    Revision: describeRevision(run),
    Agents: agents.map(({ name, role }) => `${name} (${role})`).join(", "),
    Result: describeTotals(totals) + planned,
    Held: [
      ...tested.filter(({ failed }) => failed === 0).map(({ name }) => name),
      ...rulingsWith("conforms", agents),
    ].join(", "),
    Broken: [
      ...tested
        .filter(({ failed }) => failed > 0)
        .map(({ name, failed, checked }) => `${name} (failed ${formatCount(failed)} of ${counted(checked, "check")})`),
      ...rulingsWith("violates", agents),
    ].join(", "),
    "Not tested": untested.filter(Boolean).join("; "),
    "Not varied": features.notVaried.map(featureName).join(", "),
    Simulated:
      simulated.length > 0
        ? `${simulated.length === agents.length && agents.length > 2 ? "every agent" : listed(simulated)}: a fake stood in, so this says nothing about the real one`
        : "",
  };
  return Object.entries(facts).map(([label, value]) => ({ label, value }));
}

/** One phrase for each set of agents that was left out, however many properties it was left out of. */
function partlyTested(tested: PropertyResult[]): string[] {
  const leftOut = new Set(tested.map(({ notTested }) => listed(notTested)).filter(Boolean));
  return [...leftOut].map((agents) => {
    const names = tested.filter(({ notTested }) => listed(notTested) === agents).map(({ name }) => name);
    return `on ${agents}: ${names.length === tested.length ? "every property" : listed(names)}`;
  });
}

/** Names the agents only where it isn't all of them. */
function rulingsWith(result: AgentReport["conformance"][string], agents: AgentReport[]): string[] {
  const byAgents = new Map<string, string[]>();
  for (const dimension of new Set(agents.flatMap(({ conformance }) => Object.keys(conformance)))) {
    const names = agents.filter(({ conformance }) => conformance[dimension] === result).map(({ name }) => name);
    const whose = names.length < agents.length ? ` (${listed(names)})` : "";
    if (names.length > 0) byAgents.set(whose, [...(byAgents.get(whose) ?? []), dimension]);
  }
  return [...byAgents].map(([whose, ruled]) => `the ruling${ruled.length > 1 ? "s" : ""} on ${listed(ruled)}${whose}`);
}

/** What the reader can do about this run, most useful first. */
export function nextSteps({ verdict, findings, totals }: Report, { flags }: CommandOptions): Block[] {
  const failing = findings.filter(isFailing);
  const has = (kind: Finding["kind"]) => failing.some((finding) => finding.kind === kind);
  const steps = [
    has("violation") && "Fix each violation, then replay it to confirm the fix.",
    has("unexplained") &&
      "Set each unexplained case beside the nearest case without it: what differs points at the fault.",
    findings.some(({ kind, status }) => kind === "shared" && (status === "noted" || isFailing({ status }))) &&
      "Say whether what the agents share is intended. If it is, every run holds them to it as a house rule.",
    has("unstable") &&
      "Find what an unstable agent depends on besides the case: a clock, randomness or an earlier call.",
    has("question") && "Decide which answer to each question is right. Once ruled, every run holds both agents to it.",
    failing.length > 0 &&
      flags !== false &&
      `To live with a finding for a while: ledgerdiff accept ID --until 30d --reason TEXT ${flags?.trim() ?? ""}`,
    failing.length > 1 && "One case can show several findings, so don't add up their cases or their money.",
    verdict === "inconclusive" &&
      (totals.errored > 0
        ? "Make sure that each agent is reachable (ledgerdiff check), then run again."
        : "Deal with the reasons above, then run again."),
  ];
  return listBlock(
    "Next",
    steps.filter((step) => step !== false),
  );
}
