import { approximateTokens } from "../adapters/openai/dialects.js";
import { loadModel } from "../adapters/openai/model.js";
import type { AgentSpec } from "../adapters/spec.js";
import { caseAt } from "../cases/generate.js";
import { oneStep } from "../cases/life/life.js";
import { requestFor } from "../cases/request.js";
import type { Estimate } from "../checks/scores.js";
import type { Comparison } from "../config/config.js";
import { defaultPolicy } from "../policy/dimensions.js";
import { entriesUnder } from "../policy/post.js";
import type { RunRequest } from "../store/run-plan.js";

/** A model that reasons is billed for this many more output tokens in a request, as a guess at the high end. */
const REASONING_TOKENS = 1500;
/** One conversation without faults, and up to three under them. */
const STATEFUL_CONVERSATIONS = { low: 2, high: 4 };
/** The further replies of a usual conversation: a question before it acts, and the amount afterwards. */
const TALK_REPLIES = 2;
/** What a short reply, or the wrapping of a tool call, comes to. */
const SHORT_TOKENS = 30;

/** What a run's cases would cost, from the length of its prompts and tools. It calls no model and needs no key. */
export async function estimateRun(
  comparison: Comparison,
  request: Pick<RunRequest, "cases" | "trials" | "budget"> = {},
): Promise<Estimate> {
  const { cases = comparison.cases, trials = comparison.trials } = request;
  const calls = cases * trials;
  const agents = comparison.agents
    .filter(({ provider }) => provider !== undefined)
    .map(async (spec) => {
      const one = await estimateCall(spec, comparison);
      const costUsd: Estimate["agents"][number]["costUsd"] = one ? [one.low * calls, one.high * calls] : null;
      return { agent: spec.name, simulated: spec.simulated, calls, costUsd };
    });
  return { cases, trials, agents: await Promise.all(agents), budget: { ...comparison.budget, ...request.budget } };
}

async function estimateCall(spec: AgentSpec, { settings }: Comparison) {
  const { connection } = spec;
  if (connection.kind !== "openai") return undefined;
  const model = await loadModel({ ...spec, connection });
  const request = requestFor(spec.role, oneStep(caseAt(settings, 0, 0)));
  const tokensIn = (value: unknown) => approximateTokens(JSON.stringify(value));
  const turns = [
    { output: SHORT_TOKENS, result: tokensIn(request) },
    ...(connection.settings.calculator ? [{ output: 2 * SHORT_TOKENS, result: SHORT_TOKENS }] : []),
    { output: SHORT_TOKENS + tokensIn(entriesUnder(defaultPolicy, request)), result: SHORT_TOKENS },
    ...(spec.conversation
      ? Array.from({ length: TALK_REPLIES }, () => ({ output: SHORT_TOKENS, result: SHORT_TOKENS }))
      : []),
    { output: SHORT_TOKENS, result: 0 },
  ];

  // Each request carries the whole conversation so far.
  let input = tokensIn(model.requestFor(model.opening));
  const usd = { low: 0, high: 0 };
  for (const { output, result } of turns) {
    const low = model.price({ input, cachedInput: 0, output });
    const high = model.price({ input, cachedInput: 0, output: output + (spec.simulated ? 0 : REASONING_TOKENS) });
    if (low === undefined || high === undefined) return undefined;
    usd.low += low * (spec.stateful ? STATEFUL_CONVERSATIONS.low : 1);
    usd.high += high * (spec.stateful ? STATEFUL_CONVERSATIONS.high : 1);
    input += output + result;
  }
  return usd;
}
