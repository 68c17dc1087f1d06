import type { Report, RunSummary, Totals, Verdict } from "../../../checks/report.js";
import {
  describeProblems,
  describeRevision,
  formatCount,
  formatDuration,
  formatPercent,
  listed,
} from "../../wording.js";
import { Bar } from "../bar.js";
import { capitalised, formatMoment } from "../format.js";
import type { IconName } from "../icon.js";
import { Badge, Bullets, Notice, Stat, Stats, type Tone } from "../parts.js";

const looks: Record<Verdict | RunSummary["status"], [label: string, tone: Tone, icon: IconName]> = {
  pass: ["Pass", "good", "check"],
  fail: ["Fail", "bad", "cross"],
  inconclusive: ["Inconclusive", "warn", "alert"],
  queued: ["Queued", "neutral", "clock"],
  running: ["Running", "accent", "spinner"],
  finished: ["Recorded", "neutral", "check"],
  cancelled: ["Cancelled", "neutral", "dash"],
  failed: ["Broke down", "bad", "alert"],
};

export function RunBadge({ status, verdict }: { status: RunSummary["status"]; verdict: Verdict | null }) {
  const [label, tone, icon] = looks[status === "finished" ? (verdict ?? status) : status];
  return (
    <Badge tone={tone} icon={icon}>
      {label}
    </Badge>
  );
}

export function RunByline({ report: { run, verdict } }: { report: Report }) {
  const facts = [
    `Comparison ${run.comparison}`,
    formatMoment(run.createdAt),
    run.durationMs !== undefined && `took ${formatDuration(run.durationMs)}`,
    describeRevision(run),
    run.shard && `shard ${run.shard.index} of ${run.shard.count}`,
    `seed ${run.seed}`,
  ];
  return (
    <div class="cluster">
      <RunBadge status={run.status} verdict={verdict} />
      <div class="dotted">{facts.map((fact) => fact && <span>{fact}</span>)}</div>
    </div>
  );
}

export const outcomes = [
  { name: "matched", tone: "good" },
  { name: "mismatched", tone: "bad" },
  { name: "errored", tone: "warn" },
  { name: "skipped", tone: "neutral" },
] as const;

/** What is left of the bar has not been run. */
export function OutcomeBar({ totals, planned, height }: { totals: Totals; planned: number; height?: number }) {
  const whole = Math.max(1, planned, totals.cases);
  return <Bar height={height} parts={outcomes.map(({ name, tone }) => ({ tone, share: totals[name] / whole }))} />;
}

export function RunTotals({ report: { run, totals } }: { report: Report }) {
  const planned = run.shard ? totals.cases : run.casesPlanned;
  return (
    <div class="stack">
      <Stats>
        <Stat label="Cases" note={totals.cases < planned ? `of ${formatCount(planned)} planned` : undefined}>
          {formatCount(totals.cases)}
        </Stat>
        {outcomes.map(({ name, tone }) => (
          <Stat
            label={capitalised(name)}
            tone={totals[name] > 0 ? tone : undefined}
            note={totals[name] > 0 ? formatPercent(totals[name] / totals.cases) : undefined}
          >
            {formatCount(totals[name])}
          </Stat>
        ))}
      </Stats>
      <OutcomeBar totals={totals} planned={planned} height={8} />
    </div>
  );
}

/** Everything that limits what the verdict means. */
export function Caveats({ report }: { report: Report }) {
  const { run, reasons, notes, agents } = report;
  const simulated = agents.filter((agent) => agent.simulated).map(({ name }) => name);
  const lists: [Tone, string, string[]][] = [
    ["warn", "Why this run can't pass", reasons.filter((reason) => reason !== run.error)],
    ["warn", "Calls without an answer", describeProblems(report)],
    ["neutral", "Worth knowing", notes],
  ];
  return (
    <>
      {run.error && (
        <Notice tone="bad" title="The run broke down. Have an engineer mend this, then run it again.">
          <pre>{run.error}</pre>
        </Notice>
      )}
      {simulated.length > 0 && (
        <Notice tone="warn" title="Simulated">
          <p>A fake stood in for {listed(simulated)}, so this run says nothing about the real model or vendor.</p>
        </Notice>
      )}
      {lists.map(
        ([tone, title, items]) =>
          items.length > 0 && (
            <Notice tone={tone} title={title}>
              <Bullets items={items} />
            </Notice>
          ),
      )}
    </>
  );
}
