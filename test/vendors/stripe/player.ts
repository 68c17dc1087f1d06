import { charts } from "../../../src/billing/chart.js";
import { readGiven } from "../../../src/billing/stated.js";
import { requestFor } from "../../../src/cases/request.js";
import { worldProperties } from "../../../src/checks/world/properties.js";
import { aSpec, opened } from "../../support/agents.js";

/** Opens the agent, and returns a function that plays one case and says which properties broke. */
export async function player(connection, changes = {}) {
  const spec = aSpec(connection, { role: "proration", stateful: true, stripeFake: {}, timeoutMs: 60_000, ...changes });
  const agent = await opened(spec);
  return async (subject, ...faults) => {
    const schedule = { faults };
    const [observation] = await agent.run([
      { request: requestFor(spec.role, subject), attemptId: "one", trial: 0, schedule },
    ]);
    const { entries = [], trace } = observation;
    const read = readGiven({ ...observation, entries }, charts.standard, subject.currencyDecimals);
    const results = worldProperties.map(({ name, check }) => [
      name,
      check({ agent: spec, case: subject, entries, ...read, schedule, trace }),
    ]);
    return {
      observation,
      trace,
      broken: Object.fromEntries(results.filter(([, result]) => typeof result === "string")),
    };
  };
}
