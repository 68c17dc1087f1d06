import type { AgentRequest } from "../../cases/request.js";
import type { WorldContext } from "../../world/handlers.js";
import type { Said, TalkContext } from "../../world/talk/customer.js";
import { amountsGivenIn, amountsTool } from "./amounts-tool.js";
import { Conversation } from "./conversation.js";
import type { AskModel } from "./exchange.js";
import { ModelFailure } from "./failures.js";
import type { Meter } from "./meter.js";
import type { Model } from "./model.js";
import { intentOfRequest } from "./simulated/script.js";
import type { MockContext } from "./toolbox.js";
import { watchWrites } from "./writes.js";

/** A model's side of one conversation. It keeps the tool calls of earlier turns, which the messages leave out. */
export class ModelTalk {
  readonly #mocks: MockContext;
  readonly #conversation: Conversation;
  #intent: TalkContext["intent"] | undefined;

  constructor(
    model: Model,
    send: AskModel,
    meter: Meter,
    request: AgentRequest,
    private readonly tools: WorldContext["tools"],
    private readonly underFaults: boolean,
  ) {
    this.#mocks = { request, tools };
    const sendWithIntent: AskModel = (body) => {
      intentOfRequest.set(body, this.#intent);
      return send(body);
    };
    this.#conversation = new Conversation(model, sendWithIntent, meter, this.#mocks);
  }

  async answer({ messages, intent }: TalkContext): Promise<Said> {
    // Watched afresh in each turn: a write that is repeated in a later one is for the checks of the talk to name.
    const writes = watchWrites(this.tools);
    const givenBefore = amountsGivenIn(this.#mocks).length;
    this.#mocks.tools = writes.tools;
    this.#intent = intent;
    const text = await this.#conversation.run(messages.at(-1)?.content);
    const [amounts, again] = amountsGivenIn(this.#mocks).slice(givenBefore);
    requireSound(this.#conversation, writes.repeated ?? (again && amountsTool.name), this.underFaults);
    return { text, given: amounts && { entries: [], amounts } };
  }
}

/** Throws if the model gave up under faults, or without them made the `repeated` call. */
export function requireSound({ lastError }: Conversation, repeated: string | undefined, underFaults: boolean): void {
  // Giving up on a tool's error is reporting failure, which the world retries. Its properties judge the rest.
  if (underFaults && lastError) throw lastError;
  if (!underFaults && repeated)
    throw new ModelFailure("repeated-call", `The model called ${repeated} again after it had succeeded.`);
}
