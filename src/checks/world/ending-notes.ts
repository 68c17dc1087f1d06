import { readGiven } from "../../billing/stated.js";
import { unquoted } from "../../cases/anonymous.js";
import { oneStep } from "../../cases/life/life.js";
import type { AgentProfile } from "../../world/agent.js";
import type { Recorded } from "../../world/observation.js";
import { describeSchedule } from "../../world/schedule.js";
import type { Trace } from "../../world/trace.js";
import type { Subject } from "../property.js";
import { Aftermath } from "./aftermath.js";
import { worldProperties } from "./properties.js";

/** A cases file with more than this is a sample, not a list of scenarios to be read one by one. */
export const ENDING_NOTES_MAX = 12;

function ending(subject: Subject, trace: Trace): string {
  const name = `"${subject.agent.name}"`;
  for (const property of worldProperties) {
    const result = property.check(subject);
    if (typeof result === "string") return `${name} broke ${property.name}: ${result}`;
  }
  const { accounts, done, undone, endsOtherwise } = new Aftermath(subject, trace);
  const outcome = done || endsOtherwise ? "finished" : undone ? "undid it" : "stopped part-way";
  const moved = trace.state.movements.map(({ kind, amount }) => `a ${kind} of ${accounts.money(amount)}`);
  const unmet = (subject.schedule?.faults.length ?? 0) - trace.fired.length;
  const spared = unmet <= 0 ? "" : `, but never met ${trace.fired.length === 0 ? "a fault" : `${unmet} of the faults`}`;
  return `${name} ${outcome}, with ${moved.join(" and ") || "no charge or refund"}${spared}.`;
}

/** For each case, its faults and how each agent that moves money came out of them. */
export function endingNotes(agents: AgentProfile[], cases: Recorded[]): string[] {
  return cases.flatMap(({ case: played, schedule, observations }) => {
    const endings = agents.flatMap((agent, place) => {
      const observation = observations[place]?.[0];
      if (observation?.outcome !== "answered" || !observation.trace || !agent.stateful) return [];
      const { entries, trace } = observation;
      const read = readGiven(observation, agent.chart, played.currencyDecimals);
      return unquoted(
        ending({ agent, case: oneStep(played), entries, ...read, schedule, trace }, trace),
        played.metadata,
      );
    });
    if (!schedule || endings.length === 0) return [];
    return [`Case ${played.id}:`, ...describeSchedule(schedule), ...endings].join(" ");
  });
}
