import * as z from "zod";
import { BAD_CALL, NO_CREDIT } from "./error-words.js";

/** What came of one request. Plain data, so that it can be recorded. */
export interface Exchange {
  /** 0 when no whole reply arrived; `body` then says why. */
  status: number;
  body: unknown;
  latencyMs: number;
  retryAfterMs?: number;
  timedOut?: boolean;
  /** The events of a streamed reply as they came. `body` is then what they add up to. */
  stream?: string;
}

/** Where each API is, below a base URL. */
export const apiPaths = { chat: "/chat/completions", responses: "/responses", messages: "/messages" };
export type Api = keyof typeof apiPaths;

export interface Route {
  api: Api;
  headers?: Record<string, string>;
}

/** Without a route, the request goes to the API of the agent's settings. */
export type AskModel = (body: Record<string, unknown>, route?: Route) => Promise<Exchange>;

export interface Problem {
  kind:
    | "throttled"
    /** Worth trying again soon. */
    | "outage"
    /** No request will work until someone acts: a bad key, no credit. */
    | "fatal"
    /** The provider won't take this request. */
    | "rejected"
    /** The model's own doing, which the provider reports as an error. */
    | "bad-call"
    | "filtered";
  message: string;
  /** What the model wrote, for a `bad-call`. */
  generation?: string;
}

const words = z.string().optional().catch(undefined);
const errorDetails = z.union([
  z.string().transform((message) => ({ message })),
  z.object({
    message: words,
    type: words,
    code: z.unknown().optional(),
    failed_generation: words,
    metadata: z.object({ raw: words }).optional().catch(undefined),
  }),
]);

/** Gemini wraps its error in an array, and OpenRouter may put it inside a choice. */
function errorIn(body: unknown): unknown {
  const reply = (Array.isArray(body) ? body[0] : body) as { error?: unknown; choices?: { error?: unknown }[] } | null;
  return reply?.error || reply?.choices?.[0]?.error;
}

/** An error inside Anthropic's stream has no status, only one of these types. */
const STATUS_OF_TYPE: Record<string, number> = { rate_limit_error: 429, overloaded_error: 529 };
const MESSAGE_LENGTH_MAX = 400;

/** The finish reasons with which a provider says that it, and not the model, ended a reply. */
export const BROKEN_OFF: unknown[] = ["error", "insufficient_system_resource", "aborted"];

/** What is wrong with an exchange that holds no model reply. A 200 can be one. */
export function problemIn({ status, body }: Exchange): Problem {
  const error = errorIn(body);
  const ok = status === 200;
  const whole = typeof body === "string" ? body : (JSON.stringify(body) ?? "");
  if (status === 0) return { kind: "outage", message: whole };
  if (ok && !error) {
    const finish = (body as { choices?: { finish_reason?: unknown }[] } | null)?.choices?.[0]?.finish_reason;
    if (BROKEN_OFF.includes(finish)) return { kind: "outage", message: `broke off its reply, with "${finish}"` };
    const message = `answered 200 with something other than a model's reply: ${excerpt(whole)}`;
    return { kind: typeof body === "string" && body.trim().startsWith("<") ? "rejected" : "outage", message };
  }

  const details: Partial<Extract<z.infer<typeof errorDetails>, { code?: unknown }>> =
    errorDetails.safeParse(error).data ?? {};
  const code = ok ? Number(details.code) || STATUS_OF_TYPE[details.type ?? ""] || 502 : status;
  const said = [details.message ?? whole, details.metadata?.raw].filter(Boolean).join(": ");
  const message = `answered ${code}${said && `: ${excerpt(said)}`}`;
  if (BAD_CALL.test(`${details.code} ${said}`)) {
    return { kind: "bad-call", message: excerpt(said), generation: details.failed_generation };
  }
  if (details.code === "content_filter") return { kind: "filtered", message: excerpt(said) };
  if (code === 401 || code === 402 || NO_CREDIT.test(whole)) return { kind: "fatal", message };
  if (code === 429 || code === 529) return { kind: "throttled", message };
  if (code === 408 || code === 409 || (code >= 500 && code !== 501)) return { kind: "outage", message };
  if (code >= 300 && code < 400)
    return { kind: "rejected", message: `answered ${code}, and a redirect is not followed` };
  return { kind: "rejected", message };
}

/** The provider worked: what it reports is what the model did. */
export const isModelsDoing = ({ kind }: Problem) => kind === "bad-call" || kind === "filtered";

/** One line of someone else's text, short enough for a finding. */
export function excerpt(text: string): string {
  const line = text
    .slice(0, 4 * MESSAGE_LENGTH_MAX)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > MESSAGE_LENGTH_MAX ? `${line.slice(0, MESSAGE_LENGTH_MAX)}…` : line;
}
