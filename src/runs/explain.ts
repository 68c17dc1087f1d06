import { caseAt } from "../cases/generate.js";
import { triggerText } from "../checks/conditions.js";
import { closeness } from "../checks/conformance.js";
import type { AgentLens } from "../checks/lens.js";
import { dated, findTriggers } from "../checks/triggers.js";
import type { Config } from "../config/config.js";
import { fitAgents } from "../diagnosis/fit-agents.js";
import { answerText, type Dimension, dimensions } from "../policy/dimensions.js";
import { describeFit } from "../policy/fit.js";
import { PROBE_SEED } from "../policy/probes.js";
import { chooseAgent } from "./choose-agent.js";
import { profileOf } from "./create-run.js";
import { inquire } from "./inquire.js";
import type { Explanation } from "./library-types.js";

const CASES = { free: 400, paid: 12 };

/** The policy that one agent really implements, found by asking it. */
export async function explainAgent(
  config: Config,
  name: string,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Explanation> {
  const { spec, comparison } = chooseAgent(config, name);
  const { settings, ignoreFields, compare } = comparison;
  const agent = profileOf(spec);
  const standard = { agents: [agent], settings, ruled: { cancellation: {}, proration: {} }, ignoreFields, compare };

  return inquire({ ...comparison, agents: [spec], properties: [] }, standard, signal, async (inquiry) => {
    const cases = Array.from({ length: CASES[spec.paid ? "paid" : "free"] }, (_, index) => ({
      case: caseAt(settings, PROBE_SEED + 2, index),
    }));
    inquiry.evidence = await inquiry.ask(cases, { purpose: "cases" });
    await fitAgents(inquiry, [], true);
    const lens = inquiry.lens.agents[0] as AgentLens;
    const readings = inquiry.evidence.flatMap((recorded) => inquiry.judge.judge(recorded).readings[0] ?? []);
    const missed = readings.filter(
      (reading) => !lens.policy || closeness(lens, reading, reading.creditOnly) === "miss",
    );
    const kept = readings.filter((reading) => reading.ledger.lines > 0 && !missed.includes(reading));
    const triggers = findTriggers(
      missed.map((one) => dated(one.case)),
      kept.map((one) => dated(one.case)),
      missed.length / Math.max(1, readings.length),
    );
    const policy = describeFit(lens.fit, lens.family);
    const problems = inquiry.evidence.flatMap((recorded) => [
      ...recorded.observations.flat().flatMap((one) => (one.outcome === "answered" ? [] : one.message)),
      ...(inquiry.judge.judge(recorded).readings[0]
        ? []
        : inquiry.judge.judge(recorded).hits.flatMap((hit) => hit.message ?? [])),
    ]);
    return {
      agent,
      policy,
      answers: (Object.entries(policy ?? {}) as [Dimension, string][]).map(([dimension, value]) => ({
        dimension,
        question: dimensions[dimension].question,
        value,
        answer: answerText(dimension, value),
      })),
      cases: inquiry.evidence.length,
      answered: readings.length,
      missed: missed.length,
      exceptions: triggers.map(triggerText),
      slips: lens.fit.slips === "seen",
      problem: problems[0],
      calls: Object.values(inquiry.caller?.calls ?? {}).reduce((sum, count) => sum + count, 0),
    };
  });
}
