import type { Estimate, ProviderPair, ProviderReport, ProviderRow } from "../checks/scores.js";
import { formatDuration } from "./wording.js";

/** Plain text, for each format to lay out and escape. */
export interface ProviderTable {
  header: string[];
  rows: string[][];
  /** What the tests found and what the figures leave out, one sentence each. */
  notes: string[];
}

export function providerTable({ rows, pairs }: ProviderReport): ProviderTable {
  const k = Math.max(0, ...rows.map(({ passK }) => passK.length));
  const columns: [heading: string, cell: (row: ProviderRow) => string, shown?: boolean][] = [
    ["Provider", providerLabel],
    ["Cases", ({ cases }) => String(cases)],
    ["Hold", ({ share }) => formatShare(share)],
    ["95% interval", ({ interval }) => interval?.map(formatShare).join(" to ") ?? NONE],
    [`pass^${k}`, ({ passK }) => formatShare(passK[k - 1]?.value), k > 1],
    ["Flaky", ({ casesFlaky }) => String(casesFlaky), k > 1],
    ["Never hold", ({ casesFailing }) => String(casesFailing), k > 1],
    ["Cost", describeCost],
    [
      "Median, p95",
      ({ latencyMs }) => (latencyMs ? [latencyMs.median, latencyMs.p95].map(formatDuration).join(", ") : NONE),
    ],
    ["Since last run", describeChange, rows.some(({ change }) => change)],
  ];
  const shown = columns.filter(([, , visible = true]) => visible);
  return {
    header: shown.map(([heading]) => heading),
    rows: rows.map((row) => shown.map(([, cell]) => cell(row))),
    notes: [...pairs.map(describePair), ...rows.flatMap(caveats)],
  };
}

const NONE = "n/a";

export function providerLabel({ provider, simulated }: Pick<ProviderRow, "provider" | "simulated">): string {
  return simulated && !provider.startsWith("simulated") ? `${provider} (simulated)` : provider;
}

/** Never rounds a share with failures in it up to 100%. */
function formatShare(share: number | null | undefined): string {
  if (share === null || share === undefined) return NONE;
  return `${(share < 1 ? Math.min(99.9, share * 100) : 100).toFixed(1)}%`;
}

/** A model call costs a fraction of a cent, which two decimals would show as free. */
export function formatUsd(usd: number): string {
  return `$${usd > 0 && usd < 0.1 ? Number(usd.toPrecision(2)).toFixed(1 - Math.floor(Math.log10(usd))) : usd.toFixed(2)}`;
}

const formatP = (p: number) => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

function describeCost({ costUsd, callsUnpriced, calls }: ProviderRow): string {
  if (costUsd === null) return calls > 0 ? "unknown" : NONE;
  return `${callsUnpriced > 0 ? "at least " : ""}${formatUsd(costUsd)}`;
}

function describeChange({ change }: ProviderRow): string {
  if (!change) return NONE;
  const verdict = change.verdict === "noise" ? "within noise of" : `${change.verdict} than`;
  return `${verdict} ${formatShare(change.previousShare)}`;
}

function describePair({ first, second, cases, firstAhead, secondAhead, adjustedP, better }: ProviderPair): string {
  const [ahead, behind] = better === second ? [secondAhead, firstAhead] : [firstAhead, secondAhead];
  const evidence = `ahead on ${ahead} and behind on ${behind} of ${cases} cases, ${formatP(adjustedP)}`;
  return better === null
    ? `${first} can't be told from ${second}: ${evidence}.`
    : `${better} is more reliable than ${better === first ? second : first}: ${evidence}.`;
}

function caveats({ provider, cases, failureRateMax, trialsExcluded }: ProviderRow): string[] {
  const notes: string[] = [];
  if (failureRateMax !== undefined) {
    notes.push(`${provider} failed on 0 of ${cases} cases: its failure rate is below ${formatShare(failureRateMax)}.`);
  }
  if (trialsExcluded > 0) notes.push(`${provider}: ${trialsExcluded} of its trials got no answer and are not counted.`);
  return notes;
}

export function describeEstimate({ cases, trials, agents, budget }: Estimate): string[] {
  if (agents.length === 0) return ["No agent of this comparison is a model, so there is no cost to estimate."];
  const range = (usd: number[]) => [...new Set(usd.map(formatUsd))].join(" to ");
  const priced = agents.flatMap(({ costUsd }) => (costUsd ? [costUsd] : []));
  const [low, high] = priced.reduce((total, one) => [total[0] + one[0], total[1] + one[1]], [0, 0]);
  const total = priced.length === 0 ? "unknown" : range([low, high]);
  const rest = priced.length > 0 && priced.length < agents.length ? ", plus the agents whose price is unknown" : "";
  const lines = [
    `Estimated cost (cases: ${cases}, trials: ${trials}): ${total}${rest}. Probes and shrinking come on top.`,
    ...agents.map(({ agent, simulated, calls, costUsd }) => {
      const label = providerLabel({ provider: agent, simulated });
      return `  ${label}: ${calls} calls, ${costUsd ? range(costUsd) : "price unknown"}`;
    }),
  ];
  const { costUsdMax = Number.POSITIVE_INFINITY, callsMax = Number.POSITIVE_INFINITY } = budget;
  if (low > costUsdMax || agents.length * cases * trials > callsMax) lines.push("The budget will stop the run early.");
  else if (high > costUsdMax) lines.push(`The budget of ${formatUsd(costUsdMax)} may stop the run early.`);
  return lines;
}
