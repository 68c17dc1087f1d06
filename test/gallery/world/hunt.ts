import cancel from "../../../agents/cancel-agreeing.js";
import { statefulAgent } from "../../../agents/stateful/agent.js";
import switchPlan from "../../../agents/switch.js";

export const settings = { approvalThreshold: 5000, failuresAreFree: true, booksOutsideRefunds: true };

/** Both bundled agents, with the same parts replaced. The parts are made again for the process after a restart. */
export function pairWith(parts = () => ({})) {
  const agent = (price) => ({ ...statefulAgent(price, parts()), restarted: statefulAgent(price, parts()) });
  return { cancellation: agent(cancel), proration: agent(switchPlan) };
}

/** Takes the product as an argument, so that the tests hunt with its source and the benchmark with its build. */
export function hunter({ caseAt, defaultFeatures, playScenario, scheduleAt, simplerSchedules }, world = settings) {
  function scenarioAt(seed, index) {
    const drawn = caseAt({ features: defaultFeatures }, seed, index);
    return { case: drawn, schedule: scheduleAt(seed, index, drawn) };
  }
  const play = (pair, role, scenario) => playScenario(pair[role], { ...scenario, role, settings: world });

  /** Everything that the first `count` schedules break, as they break it. */
  async function* failures(pair, seed, count) {
    for (let index = 0; index < count; index++) {
      const scenario = scenarioAt(seed, index);
      for (const role of Object.keys(pair)) {
        const { broken, observation } = await play(pair, role, scenario);
        for (const [property, detail] of Object.entries(broken)) {
          yield { index, role, scenario, property, detail, observation };
        }
      }
    }
  }

  async function find(pair, property, seed, count) {
    for await (const failure of failures(pair, seed, count)) if (failure.property === property) return failure;
  }

  async function shrink(pair, failure) {
    const { role, scenario, property } = failure;
    for (const schedule of simplerSchedules(scenario.schedule)) {
      const simpler = { ...scenario, schedule };
      if ((await play(pair, role, simpler)).broken[property]) return shrink(pair, { ...failure, scenario: simpler });
    }
    return scenario.schedule;
  }

  return { scenarioAt, play, failures, find, shrink };
}
