import { anonymous, namesCustomer, withoutIds } from "../cases/anonymous.js";
import type { Finding } from "../checks/finding.js";
import type { Report } from "../checks/report.js";
import type { Knowledge, KnownFinding } from "./knowledge.js";
import type { Ruling } from "./ruling.js";

// Real customers stay in the run that brought them. These make what outlives it.

/** Begins the part of a finding's detail that is about one of the user's own cases. */
export const OWN_CASE = " On your case ";

export function anonymousFinding(finding: Finding): Finding {
  const { example, nearest, witnesses = [], detail } = finding;
  const cases = [example, nearest, ...witnesses].flatMap((scenario) => scenario?.case ?? []);
  return withoutIds({ ...finding, detail: detail.split(OWN_CASE)[0] as string }, cases);
}

/** As a baseline. Notes and agents' messages may quote any of a file's cases. */
export function anonymousReport(report: Report): Report {
  const findings = report.findings.map(anonymousFinding);
  if (!report.run.fromFile) return { ...report, findings };
  const agents = report.agents.map((agent) => ({ ...agent, problems: [] }));
  const reasons = report.reasons.map((reason) => reason.replace(/(is unavailable): .*/s, "$1."));
  return { ...report, findings, agents, reasons, notes: [] };
}

/** A pin that names no finding is one whose case the user wrote. */
export const isWrittenPin = ({ kind, findingId }: Ruling) => kind === "pin" && findingId === undefined;

/** Version 0.1 kept the ids in a ruling's example. A pin that the user wrote keeps what it was given. */
export const anonymousRuling = (ruling: Ruling): Ruling =>
  isWrittenPin(ruling) || !ruling.example
    ? ruling
    : { ...ruling, example: { ...ruling.example, case: anonymous(ruling.example.case) } };

/** For another machine. A case that shows its finding only under its own ids stays behind. */
export function anonymousKnowledge({ rulings, policy, findings, branchFindings }: Knowledge): Knowledge {
  const shareable = ({ finding, scenarios, passed, returned, hiddenBy }: KnownFinding): KnownFinding => ({
    finding: anonymousFinding(finding),
    scenarios: scenarios.filter((scenario) => !namesCustomer(scenario.case)),
    passed,
    returned,
    hiddenBy,
  });
  return {
    rulings: rulings.map(anonymousRuling),
    policy,
    findings: findings.map(shareable),
    branchFindings: branchFindings?.map(shareable),
  };
}
