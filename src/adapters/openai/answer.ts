import type { AgentRequest } from "../../cases/request.js";
import { defaultPolicy } from "../../policy/dimensions.js";
import { entriesUnder } from "../../policy/post.js";
import type { Call } from "../../world/agent.js";
import { ReturnedAmounts } from "../../world/handlers.js";
import { keptParts, toolThatWrites } from "../../world/holdings.js";
import type { Observation } from "../../world/observation.js";
import { PlayEnded, playCall, ToolError, type WorldContext } from "../../world/play.js";
import type { Said, TalkContext } from "../../world/talk/customer.js";
import { bearsOnKeeping } from "../../world/trace.js";
import type { AgentSpec } from "../spec.js";
import { amountsGivenIn, amountsTool } from "./amounts-tool.js";
import { Conversation } from "./conversation.js";
import { type AskModel, excerpt } from "./exchange.js";
import { ModelFailure, Outage } from "./failures.js";
import { Meter } from "./meter.js";
import type { Model } from "./model.js";
import { ModelTalk, requireSound } from "./talk.js";
import { watchWrites } from "./writes.js";

/** Concurrent copies take strict turns. A model is slow, but never waits for the other copy. */
const PATIENCE_MS = 60_000;

/** Takes a model through one call. Each time that the world makes the request, a new conversation starts. */
export async function answerCall(
  model: Model,
  send: AskModel,
  call: Call,
  { world, chart }: Pick<AgentSpec, "world" | "chart">,
): Promise<Observation> {
  const meter = new Meter(model.price);
  let conversations = 0;
  let stopped: unknown;

  const talks = new WeakMap<object, ModelTalk>();

  /** Whether the conversation that is starting is one of those under faults, which a transcript sets apart. */
  function begin(): boolean {
    if (conversations++ === 0) return false;
    meter.transcript.push({
      role: "note",
      content: `Conversation ${conversations} starts here, for the test under faults.`,
    });
    return true;
  }

  function answerMessage(request: AgentRequest, context: WorldContext & TalkContext): Promise<Said> {
    const talk = talks.get(context.tools) ?? new ModelTalk(model, send, meter, request, context.tools, begin());
    talks.set(context.tools, talk);
    return talk.answer(context);
  }

  async function converse(request: AgentRequest, context: WorldContext): Promise<ReturnedAmounts | undefined> {
    const underFaults = begin();
    const writes = watchWrites(context.tools);
    const mocks = { request, tools: writes.tools };
    const conversation = new Conversation(model, send, meter, mocks);
    const lastWords = await conversation.run();
    const [amounts, again] = amountsGivenIn(mocks);
    requireSound(conversation, writes.repeated ?? (again && amountsTool.name), underFaults);
    if (!underFaults && !writes.posted && !amounts) requireNothingDue(request, conversation.called, lastWords);
    if (!model.tools.has(amountsTool.name)) return undefined;
    return new ReturnedAmounts({ outcome: "answered", entries: [], amounts: amounts ?? { credit: 0, charge: 0 } });
  }

  async function run(request: AgentRequest, context: WorldContext): Promise<unknown> {
    try {
      return await (call.script
        ? answerMessage(request, context as WorldContext & TalkContext)
        : converse(request, context));
    } catch (error) {
      if (error instanceof ToolError) throw error;
      // Kept aside, since the world would take anything else that is thrown for the agent failing, and retry it.
      stopped ??= error;
      throw new PlayEnded({ outcome: "unsupported", message: "The conversation was stopped." });
    }
  }

  const usuallyWrites = () => keptParts.filter((part) => model.tools.has(toolThatWrites[part]));
  const played = await playCall({ run }, call, {
    chart,
    usuallyWrites,
    settings: { patienceMs: PATIENCE_MS, ...world },
  });
  if (stopped === undefined) {
    // Without faults, a trace adds to the transcript only how the subscription and the access ended.
    if (!call.schedule && played.trace && !bearsOnKeeping(played.trace)) delete played.trace;
    return { ...played, ...meter.read() };
  }
  const { talk } = played;
  if (stopped instanceof ModelFailure) {
    return {
      outcome: "fault",
      fault: stopped.property,
      message: stopped.message,
      ...(talk && { talk }),
      ...meter.read(),
    };
  }
  if (!(stopped instanceof Outage)) throw stopped;
  meter.transcript.push({ role: "provider", content: stopped.message });
  return { outcome: "unavailable", message: stopped.message, ...stopped.details, ...meter.read() };
}

/** A model that looked, and rightly saw nothing to post, has answered. */
function requireNothingDue(request: AgentRequest, called: string[], lastWords: string): void {
  if (called.length > 0 && entriesUnder(defaultPolicy, request).length === 0) return;
  const did = called.length > 0 ? `called ${[...new Set(called)].join(", ")} but posted nothing` : "called no tool";
  const hint = lastWords.trimEnd().endsWith("?")
    ? ' For a customer who answers, give the agent "conversation": true.'
    : "";
  throw new ModelFailure(
    "no-tool-call",
    `The model ${did}, and said ${lastWords ? `"${excerpt(lastWords)}"` : "nothing"}.${hint}`,
  );
}
