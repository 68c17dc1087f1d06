import type { Child } from "hono/jsx";
import type { Tone } from "../../../report/blocks.js";
import { Ago, Badge, Section } from "../../../report/html/parts.js";
import { type LogEntry, whatItSays } from "../../../report/ruling-view.js";
import { can, type Principal } from "../../services.js";
import { Submit } from "../controls.js";
import { paths } from "../paths.js";

const states: Record<LogEntry["state"], [label: string | undefined, tone: Tone]> = {
  stands: ["In force", "good"],
  expired: ["Expired", "warn"],
  superseded: ["No longer in force", "neutral"],
  applied: [undefined, "neutral"],
  proposed: ["Awaiting approval", "accent"],
  rejected: ["Rejected", "bad"],
};

/** Who made a ruling, when and why. */
export function Provenance({ entry: { ruling, fromFile, reviewedBy, reviewedAt, state } }: { entry: LogEntry }) {
  return (
    <>
      <blockquote>{ruling.reason}</blockquote>
      <div class="dotted">
        <strong>{ruling.author}</strong>
        <Ago at={ruling.at} />
        {ruling.comparison && <span>only in {ruling.comparison}</span>}
        {fromFile && <span>as the policy file has it</span>}
        {reviewedBy && (
          <span>
            {state === "rejected" ? "rejected" : "approved"} by {reviewedBy} {reviewedAt && <Ago at={reviewedAt} />}
          </span>
        )}
      </div>
    </>
  );
}

export function HistoryItem({ entry, subject, children }: { entry: LogEntry; subject?: Child; children?: Child }) {
  const [label, tone] = states[entry.state];
  return (
    <li class={`tone-${tone}`}>
      <div class="stack-tight">
        {subject && <span class="muted">{subject}</span>}
        <div>
          <strong>{whatItSays(entry.ruling)}</strong> {label && <Badge tone={tone}>{label}</Badge>}
        </div>
        <Provenance entry={entry} />
        {children}
      </div>
    </li>
  );
}

interface ProposalsProps {
  entries: LogEntry[];
  principal: Principal | undefined;
  subjectOf?: (entry: LogEntry) => string;
}

/** Those of the entries that wait for a second person. */
export function Proposals({ entries, principal, subjectOf }: ProposalsProps) {
  const proposed = entries.filter(({ state }) => state === "proposed");
  if (proposed.length === 0) return null;
  return (
    <Section id="proposed" title="Waiting for approval" note="A proposed ruling doesn't count yet.">
      <ol class="card padded feed">
        {proposed.map((entry) => (
          <HistoryItem entry={entry} subject={subjectOf?.(entry)}>
            {can(principal, "rule") && <Review entry={entry} principal={principal} />}
          </HistoryItem>
        ))}
      </ol>
    </Section>
  );
}

/** Its author can take a proposal back, but not approve it. */
function Review({ entry: { ruling }, principal }: { entry: LogEntry; principal?: Principal }) {
  const own = ruling.author === principal?.name;
  return (
    <form class="cluster" method="post" action={`${paths.ruling(ruling.id)}/review`}>
      {!own && <Submit look="small primary" name="verdict" value="approve" label="Approve" />}
      <Submit look="small" name="verdict" value="reject" label={own ? "Take it back" : "Reject"} />
      {own && <span class="small muted">Someone else must approve it.</span>}
    </form>
  );
}
