import { defaultFeatures, featuresIn } from "../../build/cases/features/index.js";
import { resolveConfig } from "../../build/config/load.js";
import { createRun } from "../../build/runs/create-run.js";
import { executeRun } from "../../build/runs/execute.js";
import { closeStore, openStore } from "../../build/store/database.js";
import { agentWith } from "./correct-agent.mjs";

export const featuresFor = ({ needs }) => [...new Set([...defaultFeatures, ...needs])];

/** One run of the real engine over a cancellation, or another proration agent, and a proration agent. */
export async function compareAgents(correct, faulty, { features, seed, cases, role = "cancellation", policy, paid }) {
  const agents = { correct: { role, function: correct, paid }, faulty: { role: "proration", function: faulty, paid } };
  const config = resolveConfig({ agents, cases: { features }, policy }, ".");
  const store = openStore(":memory:");
  try {
    return await executeRun(store, config, createRun(store, config, { seed, cases }));
  } finally {
    closeStore(store);
  }
}

export function runFault(fault, options) {
  const settings = { features: featuresFor(fault), cases: 200, ...options };
  return compareAgents(agentWith(), agentWith(fault.steps), settings);
}

/** A departure that also breaks a property is still the departure. */
export const causeOf = (finding) =>
  (finding.subject && "unexplained") ?? finding.dimension ?? finding.property ?? finding.kind;

/** The finding that names the fault, and those that name something else, name it again or blame the correct agent. */
export function grade({ causes, also }, { findings }) {
  const names = causes.length > 0 ? causes : ["unexplained"];
  const named = findings.find((finding) => names.includes(causeOf(finding)) && finding.agent !== "correct");
  const spurious = findings.filter(
    (finding) => finding !== named && (finding.agent === "correct" || !also.includes(causeOf(finding))),
  );
  return { named, spurious };
}

const isRound = (amount) => String(amount).replace(/0+$/, "").length <= 3;

/** No feature that the fault can do without, and prices of three significant digits at most, such as 9.99 or 150.00. */
export function isCheckableByHand(subject, { needs, oddPrice }) {
  const plain = featuresIn(subject).every((feature) => needs.includes(feature));
  return (
    plain &&
    [subject.plan, subject.newPlan].every(({ unitAmount }) => isRound(unitAmount) || (oddPrice && unitAmount < 10_000))
  );
}
