import type { Example, Finding, Mismatch } from "../../../checks/finding.js";
import type { AgentReport } from "../../../checks/report.js";
import { describeCase } from "../../case-wording.js";
import { counted, listed, replayCommand } from "../../wording.js";
import { asDimension } from "../format.js";
import { Command, Fold, Section } from "../parts.js";
import { Answers, agentsOf } from "./answers.js";
import { Ledgers, PostedLines } from "./ledgers.js";
import { DifferenceMap } from "./map.js";
import { MismatchTable } from "./mismatches.js";
import { Nearest } from "./nearest.js";
import { Period } from "./period.js";
import { StakeTable } from "./stake.js";
import { FaultTimelines } from "./timelines.js";
import { Transcripts } from "./transcripts.js";
import { Vendors } from "./vendors.js";

const OTHER_EXAMPLES = 5;

/** One case: what each agent made of it, the period, the ledgers, and how it went. */
export function CaseEvidence({ example, finding }: { example: Example; finding?: Finding }) {
  const title = finding && (finding.shrunk ? "The simplest case that shows it" : "A case that shows it");
  const atFault = finding?.kind === "violation" ? finding.agent : undefined;
  const faulted = Boolean(example.schedule?.faults.length);
  return (
    <>
      {faulted && <FaultTimelines example={example} atFault={atFault} />}
      <Section title={title ?? "What each agent made of it"} note={finding && `${describeCase(example.case)}.`}>
        <Answers example={example} finding={finding} />
        <Period subject={example.case} />
      </Section>
      <Section
        title="The ledgers"
        note={`${faulted ? "What each agent posts when nothing goes wrong. " : ""}${describeMarks(example)}`}
      >
        <Ledgers example={example} />
      </Section>
      {!faulted && <FaultTimelines example={example} atFault={atFault} />}
      <Transcripts example={example} openFor={finding?.agent} />
    </>
  );
}

function describeMarks(example: Example): string {
  const silent = agentsOf(example).filter((name) => !example.amounts[name]);
  const absent = silent.length > 0 ? `${listed(silent)} gave no ledger. ` : "";
  if (example.rows.some(({ differs }) => differs.length > 0)) return `${absent}What differs is marked.`;
  return absent || "Nothing that is compared differs.";
}

export function ForEngineers({ example, command }: { example: Example; command: string }) {
  const printed = Object.entries(example.observations).filter(([, { stderr }]) => stderr);
  return (
    <Section title="For engineers" note="This command puts the same case to the agents as they are now.">
      <Command text={command} />
      <Fold summary="The lines as posted">
        <PostedLines example={example} />
      </Fold>
      <Fold summary="The case as the agents receive it">
        <pre class="padded">{JSON.stringify(example.case, null, 2)}</pre>
      </Fold>
      {printed.map(([name, { stderr }]) => (
        <Fold summary={`What ${name} printed`}>
          <pre class="padded">{stderr}</pre>
        </Fold>
      ))}
    </Section>
  );
}

interface Props {
  finding: Finding;
  agents: AgentReport[];
  /** Those that are indexed, or the first of them. */
  mismatches: Mismatch[];
  /** Absent in a file, which has no other pages. */
  links?: { case(caseNumber: number): string; allCases: string };
}

/** Everything that helps to judge a finding, the most telling first. */
export function Evidence({ finding, agents, mismatches, links }: Props) {
  const { example, nearest } = finding;
  const dimension = asDimension(finding.dimension);
  // A violation has only the answer of the agent at fault.
  const fitted = agents.flatMap(({ name, policy }) => {
    const value = dimension && name in example.observations && policy?.[dimension];
    return value ? [[name, value]] : [];
  });
  const answers = { ...Object.fromEntries(fitted), ...finding.answers };
  return (
    <div class="stack-wide">
      <CaseEvidence example={example} finding={{ ...finding, answers }} />
      {dimension && <Vendors dimension={dimension} answers={answers} />}
      {nearest && <Nearest example={example} nearest={nearest} />}
      {!example.schedule?.faults.length && <DifferenceMap finding={finding} agents={agents} mismatches={mismatches} />}
      <StakeTable finding={finding} />
      {mismatches.length > 0 && (
        <Section
          title="Other examples"
          note={`${counted(finding.cases, "case")} showed it.`}
          actions={
            links && (
              <a class="button small" href={links.allCases}>
                Browse the cases
              </a>
            )
          }
        >
          <div class="card">
            <MismatchTable finding={finding} mismatches={mismatches.slice(0, OTHER_EXAMPLES)} caseHref={links?.case} />
          </div>
        </Section>
      )}
      <ForEngineers example={example} command={replayCommand(finding)} />
    </div>
  );
}
