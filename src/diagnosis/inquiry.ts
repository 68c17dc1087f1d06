import { withBorrowedMetadata } from "../cases/anonymous.js";
import { type Cause, causeKey, type Hit } from "../checks/cause.js";
import { Judge } from "../checks/judge.js";
import { type AgentAnalysis, type Analysis, buildLens, type Lens, type Standard } from "../checks/lens.js";
import type { Property } from "../checks/property.js";
import { noFit } from "../policy/fit.js";
import type { AgentProfile } from "../world/agent.js";
import type { Recorded, Scenario } from "../world/observation.js";
import type { Asker, Asking } from "./sources.js";

/** The first cases of a run, to which the agents' policies are fitted. */
export const EVIDENCE_CASES = 256;

export function blankAnalysis(agents: AgentProfile[]): Analysis {
  return {
    agents: agents.map(() => ({
      fit: noFit,
      houseRule: false,
      mirrorsCharges: false,
      mostlyFractions: false,
      unstable: false,
      mostlyTimesOut: false,
    })),
    triggers: [],
    blank: true,
  };
}

/** What a run knows of its agents so far, and its means of finding out more. */
export class Inquiry {
  evidence: Recorded[] = [];
  /** Later cases of the run that have been looked into, and every probe that was answered. */
  readonly samples: Recorded[] = [];
  readonly probed: Recorded[] = [];
  analysis: Analysis;
  judge: Judge;

  constructor(
    readonly standard: Standard,
    readonly own: Property[],
    readonly caller: Asker | undefined,
    analysis = blankAnalysis(standard.agents),
  ) {
    this.analysis = analysis;
    this.judge = new Judge(buildLens(analysis, standard), own);
  }

  get lens(): Lens {
    return this.judge.lens;
  }

  learn(changes: Partial<Analysis>): void {
    this.analysis = { ...this.analysis, ...changes };
    this.judge = new Judge(buildLens(this.analysis, this.standard), this.own);
  }

  learnOf(place: number, changes: Partial<AgentAnalysis>): void {
    this.learn({ agents: this.analysis.agents.map((agent, at) => (at === place ? { ...agent, ...changes } : agent)) });
  }

  /** Whether asking these agents, or any, costs money. */
  isPaid(places?: number[]): boolean {
    return this.standard.agents.some((agent, place) => agent.paid && (places?.includes(place) ?? true));
  }

  /** Nothing comes back where the agents can't be called, or the budget is spent. */
  async ask(scenarios: Scenario[], asking: Asking): Promise<Recorded[]> {
    const lenders = asking.purpose === "regression" ? [] : this.evidence;
    const asked = scenarios.map((one) => ({ ...one, case: withBorrowedMetadata(one.case, lenders) }));
    const answers = (await this.caller?.ask(asked, asking)) ?? [];
    if (asking.purpose === "probes") this.probed.push(...answers);
    return answers;
  }

  departsInCredit(recorded: Recorded): boolean {
    return this.judge.judge(recorded).departures.some((departure) => departure?.inCredit);
  }

  hitOf(cause: Cause, recorded: Recorded): Hit | undefined {
    return this.judge.judge(recorded).hits.find((hit) => causeKey(hit.cause) === causeKey(cause));
  }
}
