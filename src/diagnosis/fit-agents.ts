import { readLedger } from "../billing/ledger.js";
import type { AgentProfile } from "../world/agent.js";
import type { Recorded } from "../world/observation.js";
import { AgentFit } from "./agent-fit.js";
import { policyOfCharges } from "./charges.js";
import { learnHouseRules } from "./house-rules.js";
import type { Inquiry } from "./inquiry.js";
import { learnWritesFromCases } from "./kept-parts.js";
import { dropFaultsInDisguise, dropNearMisses, dropUnconfirmedBreaks } from "./near-misses.js";

/** Fits every agent to the inquiry's evidence. */
export async function fitAgents(inquiry: Inquiry, others: Recorded[], alwaysProbe = false): Promise<AgentFit[]> {
  const { standard, evidence } = inquiry;
  learnWritesFromCases(inquiry, [...evidence, ...others]);
  const differ = evidence.some((recorded) => inquiry.judge.judge(recorded).outcome === "mismatched");
  const fits = standard.agents.map((_, place) => new AgentFit(inquiry, place));
  await Promise.all(
    standard.agents.map(({ paid, role }, place) => {
      const isWorthPaying = alwaysProbe || differ || Object.keys(standard.ruled[role]).length > 0;
      return fits[place]?.start(others, !paid || isWorthPaying);
    }),
  );
  adoptFits(inquiry, fits);
  return fits;
}

export function adoptFits(inquiry: Inquiry, fits: AgentFit[]): void {
  const agents = inquiry.analysis.agents.map((agent, place) => ({
    ...agent,
    fit: (fits[place] as AgentFit).result(),
    mostlyTimesOut: mostlyTimesOut(inquiry, place),
    mostlyFractions: mostlyFractions(inquiry, place),
  }));
  inquiry.learn({ agents, blank: false });
  dropNearMisses(inquiry);
  dropUnconfirmedBreaks(inquiry);
  dropFaultsInDisguise(inquiry);
  for (const [place, { fit }] of inquiry.analysis.agents.entries()) {
    if (fit.policies.length > 0) continue;
    const readings = [...inquiry.evidence, ...inquiry.samples].flatMap(
      (one) => inquiry.judge.judge(one).readings[place] ?? [],
    );
    inquiry.learnOf(place, { fit: { ...fit, ofCharges: policyOfCharges(readings) } });
  }
  learnHouseRules(inquiry);
}

function mostlyFractions({ evidence, standard }: Inquiry, place: number): boolean {
  const { chart } = standard.agents[place] as AgentProfile;
  const ledgers = evidence.flatMap(({ case: subject, observations }) => {
    const [first] = observations[place] ?? [];
    return first?.outcome === "answered" ? readLedger(first.entries, chart, subject.currencyDecimals) : [];
  });
  return ledgers.filter(({ badAmount }) => badAmount).length * 2 > ledgers.filter(({ lines }) => lines > 0).length;
}

function mostlyTimesOut({ evidence, caller }: Inquiry, place: number): boolean {
  const own = evidence.flatMap(({ observations }) => observations[place] ?? []);
  const timeouts = own.filter((one) => one.outcome === "fault" && one.fault === "timeout").length;
  return (
    caller?.mostlyTimesOut(place) ||
    timeouts * 2 > own.filter(({ outcome }) => outcome === "answered" || outcome === "fault").length
  );
}
