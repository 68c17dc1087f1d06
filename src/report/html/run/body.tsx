import type { Finding } from "../../../checks/finding.js";
import type { Report } from "../../../checks/report.js";
import { findingView } from "../../finding-view.js";
import { overlapWarning, runView } from "../../run-view.js";
import { counted } from "../../wording.js";
import { FindingItem, FindingList } from "../finding/list.js";
import { Empty, Section } from "../parts.js";
import { ProviderTable } from "../providers/table.js";
import { Coverage } from "./coverage.js";
import { Caveats, RunTotals } from "./outcome.js";
import { Policies } from "./policies.js";

/** A run that has ended, as both the app and the report file show it. */
export function RunBody({ report, findingHref }: { report: Report; findingHref: (finding: Finding) => string }) {
  const { findings, totals } = report;
  const { providers } = runView(report);
  return (
    <>
      <RunTotals report={report} />
      <Caveats report={report} />
      <div class="stack-wide">
        {providers && (
          <Section title="Providers">
            <ProviderTable providers={providers} />
          </Section>
        )}
        {findings.length > 0 && (
          <Section title={counted(findings.length, "finding")} note={overlapWarning(findings)}>
            <FindingList>
              {findings.map((finding) => (
                <FindingItem view={findingView(finding, totals.cases)} href={findingHref(finding)} />
              ))}
            </FindingList>
          </Section>
        )}
        {findings.length === 0 && report.verdict === "pass" && (
          <Empty icon="check" title="No findings">
            <p>Nothing was wrong in {counted(totals.cases, "case")}. See below for what they covered.</p>
          </Empty>
        )}
        <Policies agents={report.agents} />
        {totals.cases > 0 && <Coverage report={report} />}
      </div>
    </>
  );
}
