import type { Call } from "./agent.js";
import { PlayEnded } from "./errors.js";
import type { Handlers, PlayOptions } from "./handlers.js";
import type { Observation } from "./observation.js";
import { newTalk, withTalk } from "./talk/customer.js";

export { PlayEnded, ToolError } from "./errors.js";
export type * from "./handlers.js";

// Loaded on first use: the tools' schemas cost more than the rest of an agent's start.
let passes: Promise<typeof import("./passes.js")> | undefined;

/**
 * Takes an agent through one call in a world of its own. The observation's entries are those of a pass without faults;
 * its trace is of the pass under the call's schedule. An agent that only returns entries leaves no trace.
 */
export async function playCall(handlers: Handlers, call: Call, options: PlayOptions = {}): Promise<Observation> {
  passes ??= import("./passes.js");
  const { script, attemptId } = call;
  const conversation = script && { script, attemptId, talk: newTalk(script) };
  const ended = (observation: Observation) => (conversation ? withTalk(observation, conversation.talk) : observation);
  try {
    return ended(
      await (await passes).playPasses(handlers, call, conversation ? { ...options, conversation } : options),
    );
  } catch (error) {
    if (error instanceof PlayEnded) return ended(error.observation);
    throw error;
  }
}
