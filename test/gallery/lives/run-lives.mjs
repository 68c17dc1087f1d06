import { defaultFeatures, featuresFor } from "../../../build/cases/features/index.js";
import { compare } from "../../../dist/index.js";
import { lifeAgentWith } from "./agent.mjs";

export const allFeatures = featuresFor(true);

/** One run of the real engine over subscription agents, given as functions by name. */
export function compareLives(functions, { features = defaultFeatures, count = 300, seed = 1, ...settings } = {}) {
  const agents = Object.entries(functions).map(([name, one]) => [name, { role: "subscription", function: one }]);
  return compare({ agents: Object.fromEntries(agents), cases: { count, features }, seed, ...settings });
}

export function runFault({ name, needs, options }, seed) {
  const agents = { correct: lifeAgentWith(options), faulty: lifeAgentWith({ ...options, fault: name }) };
  return compareLives(agents, { features: [...new Set([...defaultFeatures, ...needs])], seed });
}

/** The findings that name the fault, and those that blame the correct agent or ask a question that isn't the fault. */
export function grade({ sameAs = {} }, { findings }) {
  const isRight = ({ kind, dimension, agent }) => (kind === "question" ? dimension in sameAs : agent === "faulty");
  const named = findings.filter(isRight);
  const steps = Math.min(...named.map(({ example }) => example.case.steps.length));
  return { named, steps, wrong: findings.filter((one) => !isRight(one)).map(({ title }) => title) };
}
