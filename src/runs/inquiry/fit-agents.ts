import { closeness } from "../../checks/compare-pair.js";
import type { AgentAnalysis, AgentLens } from "../../checks/lens.js";
import type { Reading } from "../../checks/reading.js";
import { readLedger } from "../../ledger/ledger.js";
import type { AgentProfile } from "../../observations/agent.js";
import type { Recorded } from "../../observations/observation.js";
import { fineDimensions, type Policy } from "../../policy/dimensions.js";
import { predict } from "../../policy/match.js";
import { AgentFit } from "./agent-fit.js";
import { exceptionIn, sharedDepartures } from "./house-rules.js";
import type { Inquiry } from "./inquiry.js";

const DECIDED_MIN = 5;
/** Of how well the agent keeps to its policy on the other cases, which allows for one that slips anywhere. */
const KEPT_MIN = 0.75;

/** Fits every agent to the inquiry's evidence. */
export async function fitAgents(inquiry: Inquiry, others: Recorded[], alwaysProbe = false): Promise<AgentFit[]> {
  const { standard, evidence } = inquiry;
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
  inquiry.learn({ agents });
  dropNearMisses(inquiry);
  for (const [place, readings] of sharedDepartures(inquiry)) {
    inquiry.learnOf(place, { houseRule: true, exception: exceptionIn(readings, inquiry.lens.agents[place]?.policy) });
  }
}

/**
 * The closest value of a dimension is not always the agent's. If it is often wrong on the very cases that it decides,
 * there is no question to ask: the agent is given its peer's answer, and what it really does is left as unexplained.
 */
function dropNearMisses(inquiry: Inquiry): void {
  const { lens, evidence, judge } = inquiry;
  const judged = lens.pairs.some(({ questions }) => questions.length > 0)
    ? evidence.map((one) => judge.judge(one).readings)
    : [];
  for (const { places, questions } of lens.pairs) {
    for (const [side, place] of places.entries()) {
      const agent = lens.agents[place] as AgentLens;
      const readings = judged.flatMap((all) => all[place] ?? []);
      const isKept = (reading: Reading) => closeness(agent, reading, true) !== "miss";
      const keptShare = (some: Reading[]) => some.filter(isKept).length / Math.max(1, some.length);
      if (keptShare(readings) === 1) continue;
      for (const { dimension, policies } of questions) {
        const swapped = policies[side] as Policy;
        const otherCredit = (reading: Reading) => predict(swapped, reading.terms, reading.role).credit;
        const decides = (reading: Reading) =>
          otherCredit(reading) !== reading.match(agent.policy as Policy).expected.credit;
        const [decided, others] = [
          readings.filter(decides),
          readings.filter((reading) => reading.observed.credit > 0 && !decides(reading)),
        ];
        const sidesWithPeer = decided.filter(
          (reading) => !isKept(reading) && otherCredit(reading) === reading.observed.credit,
        );
        const holdsIt =
          (others.length < 2 * DECIDED_MIN || keptShare(decided) >= KEPT_MIN * keptShare(others)) &&
          sidesWithPeer.length <= decided.length * (1 - KEPT_MIN);
        // Among many misses, some way of rounding always wins a case or two by luck.
        const isLuck =
          fineDimensions.has(dimension) &&
          keptShare(readings) < KEPT_MIN &&
          decided.filter(isKept).length < DECIDED_MIN;
        if (!isLuck && (decided.length < DECIDED_MIN || holdsIt)) continue;
        const { fit } = inquiry.analysis.agents[place] as AgentAnalysis;
        const adopted = fit.policies.map((family) => ({ ...family, [dimension]: swapped[dimension] }));
        inquiry.learnOf(place, { fit: { ...fit, policies: adopted } });
      }
    }
  }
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
