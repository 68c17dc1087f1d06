import { closeness } from "../../checks/compare-pair.js";
import type { AgentAnalysis, AgentLens } from "../../checks/lens.js";
import type { Recorded } from "../../observations/observation.js";
import { AgentFit } from "./agent-fit.js";
import type { Inquiry } from "./inquiry.js";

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
  const update = (change: (place: number) => Partial<AgentAnalysis>) =>
    inquiry.learn({ agents: inquiry.analysis.agents.map((agent, place) => ({ ...agent, ...change(place) })) });
  update((place) => ({
    fit: (fits[place] as AgentFit).result(),
    mostlyTimesOut: mostlyTimesOut(inquiry, place),
  }));
  const housed = placesWithHouseRules(inquiry);
  if (inquiry.analysis.agents.some(({ houseRule }, place) => houseRule !== housed.has(place))) {
    update((place) => ({ houseRule: housed.has(place) }));
  }
}

function mostlyTimesOut({ evidence, caller }: Inquiry, place: number): boolean {
  const own = evidence.flatMap(({ observations }) => observations[place] ?? []);
  const timeouts = own.filter((one) => one.outcome === "fault" && one.fault === "timeout").length;
  return (
    caller?.mostlyTimesOut(place) ||
    timeouts * 2 > own.filter(({ outcome }) => outcome === "answered" || outcome === "fault").length
  );
}

/** The agents that leave every known policy on some case, and give the same credit there as another that does. */
function placesWithHouseRules({ evidence, judge, lens }: Inquiry): Set<number> {
  const places = new Set<number>();
  for (const recorded of evidence) {
    const departures = judge
      .judge(recorded)
      .readings.map((reading, place) =>
        reading && closeness(lens.agents[place] as AgentLens, reading, true) === "miss"
          ? reading.observed.credit
          : undefined,
      );
    for (const [place, credit] of departures.entries()) {
      if (credit !== undefined && departures.indexOf(credit) !== departures.lastIndexOf(credit)) places.add(place);
    }
  }
  return places;
}
