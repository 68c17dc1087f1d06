import type { PropsWithChildren } from "hono/jsx";
import type { Finding, FindingKind } from "../../../checks/finding.js";
import { kindNames } from "../../wording.js";
import { AgentName } from "../agent-name.js";
import { Notice, Stat, Stats } from "../parts.js";
import { concerned, frequency } from "./list.js";
import { headlineStake } from "./stake.js";
import { StatusBadge } from "./status.js";

const meanings: Record<FindingKind, string> = {
  question: "Each agent follows a sound policy, and they differ on this",
  violation: "An agent breaks a rule that must hold",
  unexplained: "No known billing policy accounts for this difference",
  unstable: "An agent answers the same case in different ways",
  shared: "The agents agree, and no known billing policy accounts for it",
};

/** The line under a finding's title. */
export function Byline({ finding }: { finding: Finding }) {
  return (
    <div class="cluster">
      <StatusBadge finding={finding} />
      <div class="dotted">
        <span>{kindNames[finding.kind]}</span>
        {concerned(finding).map((name) => (
          <AgentName name={name} />
        ))}
      </div>
      <span class="meaning small muted wide-only">{meanings[finding.kind]}</span>
    </div>
  );
}

/** How large a finding is, and what is wrong where the answers below don't say it. Children are more figures. */
export function Summary({ finding, casesRun, children }: PropsWithChildren<{ finding: Finding; casesRun?: number }>) {
  const often = frequency(finding, casesRun);
  const stake = headlineStake(finding);
  return (
    <>
      <Stats>
        <Stat label="How often" note={often.note}>
          {often.figure}
        </Stat>
        {stake && (
          <>
            <Stat label="At stake on one case" note={stake.who}>
              {stake.gap}
            </Stat>
            <Stat label="Summed over those cases" note={stake.more}>
              {stake.sum}
            </Stat>
          </>
        )}
        {children}
      </Stats>
      {finding.kind !== "question" && (
        <Notice
          tone={finding.status === "fixed" ? "neutral" : finding.kind === "violation" ? "bad" : "warn"}
          title={finding.detail}
        >
          {finding.trigger && !finding.title.includes(finding.trigger) && <p>It happens {finding.trigger}.</p>}
        </Notice>
      )}
      {finding.lapsed && (
        <Notice tone="warn" title="It is no longer excused">
          <p>{finding.lapsed}</p>
        </Notice>
      )}
    </>
  );
}
