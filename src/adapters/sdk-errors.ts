import type { Observation } from "../world/observation.js";
import { BAD_CALL, NO_CREDIT } from "./openai/error-words.js";
import { readThrow } from "./reply.js";
import { type AgentSpec, usesWorld } from "./spec.js";

/** The errors of the Vercel AI SDK, and of OpenAI's and Anthropic's own, which most frameworks let through. */
const OF_A_MODEL_SDK = /^(AI_APICall|API(Connection(Timeout)?)?|RateLimit|Authentication|InternalServer)Error$/;
const UNREACHED = /^(Cannot connect to API|Connection error|Request timed out)/;
/** Without 500, which an agent's own code may well throw. */
const OUTAGE_STATUSES = [401, 402, 408, 429, 502, 503, 504, 529];
const CAUSES_MAX = 5;

type Thrown = Error & { status?: unknown; statusCode?: unknown; code?: unknown; lastError?: unknown };

/** What a throw comes to when it is the agent's model provider that failed, and not the agent. */
export function providerFailureIn(
  thrown: unknown,
  spec: AgentSpec,
): Exclude<Observation, { outcome: "answered" }> | undefined {
  if (!spec.paid) return undefined;
  let error = thrown as Thrown;
  for (let depth = 0; depth < CAUSES_MAX && error instanceof Error; depth++) {
    const isOfSdk = OF_A_MODEL_SDK.test(error.name) || OF_A_MODEL_SDK.test(error.constructor.name);
    const status = Number(error.status ?? error.statusCode);
    const words = `${error.code} ${error.message}`;
    const { message } = readThrow(error) as { message: string };
    if (isOfSdk && BAD_CALL.test(words)) return { outcome: "fault", fault: "bad-arguments", message };
    // The world's tools and the Stripe fake fail with these statuses on purpose.
    const isOutage = OUTAGE_STATUSES.includes(status) && (isOfSdk || !usesWorld(spec));
    if (isOutage || (isOfSdk && (status >= 500 || UNREACHED.test(error.message) || NO_CREDIT.test(words)))) {
      const isFatal = status === 401 || status === 402 || NO_CREDIT.test(words);
      // A provider that refuses a key often repeats it, and this one is not known here, so it can't be taken out.
      const why = status === 401 ? "It refused the key." : message;
      const answered = status ? `answered ${status}` : "failed";
      return { outcome: "unavailable", message: `Its provider ${answered}. ${why}`, ...(isFatal && { fatal: true }) };
    }
    error = (error.lastError ?? error.cause) as Thrown;
  }
  return undefined;
}
