import type { Child, PropsWithChildren } from "hono/jsx";
import type { Finding } from "../../../checks/finding.js";
import { counted, formatCount, formatPercent, kindNames } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { Bar } from "../bar.js";
import { Badge } from "../parts.js";
import { headlineStake } from "./stake.js";
import { StatusBadge } from "./status.js";

export function FindingList({ children }: PropsWithChildren) {
  return (
    <div class="card">
      <div class="finding-head" aria-hidden="true">
        <span>Finding</span>
        <span>How often</span>
        <span class="number">At stake on one case</span>
      </div>
      <ul class="divided">{children}</ul>
    </div>
  );
}

/** The share is of the run's cases, so that it agrees with the count beside it. */
export function frequency(
  { cases, rate, status }: Pick<Finding, "cases" | "rate" | "status">,
  casesRun: number | undefined,
): { share: number; figure: string; note: string } {
  if (cases === 0 && status === "fixed") return { share: 0, figure: "No longer", note: "its stored cases pass" };
  if (cases === 0) return { share: 0, figure: "Only when sought", note: "on a targeted case" };
  if (casesRun === undefined) return { share: rate, figure: formatPercent(rate), note: counted(cases, "case") };
  const share = cases / Math.max(cases, casesRun);
  return {
    share,
    figure: formatPercent(share),
    note: `${formatCount(cases)} of ${counted(casesRun, "case")}`,
  };
}

/** The agent at fault, or those that gave an answer, or else the whole comparison. */
export function concerned({ agent, answers, agents }: Omit<Finding, "example">): string[] {
  return agent ? [agent] : answers ? Object.keys(answers) : agents;
}

interface RowProps {
  finding: Omit<Finding, "example">;
  href: string;
  /** How many cases the run that saw it had, unless that run has been pruned. */
  casesRun?: number;
  isNew?: boolean;
  /** More for the line of small print. */
  children?: Child;
}

export function FindingItem({ finding, href, casesRun, isNew, children }: RowProps) {
  const stake = headlineStake(finding);
  const often = frequency(finding, casesRun);
  return (
    <li class="finding-row">
      <div class="stack-tight">
        <a class="row-link" href={href}>
          {finding.title}
        </a>
        <p class="summary">{finding.detail}</p>
        <div class="cluster">
          {isNew ? <Badge tone="accent">New</Badge> : <StatusBadge finding={finding} />}
          <div class="dotted">
            <span>{kindNames[finding.kind]}</span>
            {concerned(finding).map((name) => (
              <AgentName name={name} />
            ))}
            {children}
          </div>
        </div>
      </div>
      <div class="stack-tight">
        <strong>{often.figure}</strong>
        <Bar parts={[{ share: often.share, tone: "accent" }]} height={4} />
        <span class="small muted">{often.note}</span>
      </div>
      <div class="stack-tight number">
        {stake ? (
          <>
            <strong>{stake.gap}</strong>
            <span class="small muted">{stake.who}</span>
            <span class="small muted">
              Summed: {stake.sum} <span class="nowrap">{stake.more}</span>
            </span>
          </>
        ) : (
          <span class="muted">–</span>
        )}
      </div>
    </li>
  );
}
