import { isRecord, show } from "../base/values.js";
import type { AnyRequest } from "../cases/request.js";
import { codeFolder } from "../package-path.js";
import type { Observation, Usage } from "../world/observation.js";
import { hasAmounts, misnamedAmount, readAmounts } from "./amounts.js";
import { badReply, FOR_LIVES, readEntries } from "./entries.js";
import { readInvoices } from "./invoices.js";
import { readTranscript } from "./transcript.js";

const MESSAGE_CHARS_MAX = 2000;
const SHAPES =
  'Answer with { credit, charge }, with { net }, with "entries", a list of { account, debit, credit }, or with "error": { kind, message }.';

const UNREADABLE = Symbol("unreadable");

/** Stands for a reply that could not be parsed. No agent can send one itself. */
export function unreadable(why: string): Record<string, unknown> {
  return { [UNREADABLE]: why };
}

export function notJson(text: string): Record<string, unknown> {
  const word = /\bNaN\b|-?\bInfinity\b/.exec(text)?.[0];
  return unreadable(`The reply is not JSON${word ? `, which has no ${word}` : ""}: ${show(text)}.`);
}

/**
 * Reads whatever an agent answered to one step, however it is connected. An agent that posts through the world's tools
 * (`entriesOptional`) need not return anything.
 */
export function readReply(reply: unknown, entriesOptional = false): Observation {
  if (Array.isArray(reply)) return readEntries(reply);
  if (!isRecord(reply)) return entriesOptional ? readEntries([]) : badReply(`The reply is ${show(reply)}. ${SHAPES}`);
  return withExtras(readFailure(reply) ?? readAnswer(reply, entriesOptional), reply);
}

/** Take it before the agent is called, since the agent may alter its request. */
export function replyReaderFor(request: AnyRequest): (reply: unknown) => Observation {
  if (request.operation !== "life") return readReply;
  const steps = request.steps.length;
  return (reply) =>
    isRecord(reply) ? withExtras(readFailure(reply) ?? readInvoices(reply, steps), reply) : readInvoices(reply, steps);
}

function withExtras(observation: Observation, reply: Record<string, unknown>): Observation {
  if (isRecord(reply.usage)) observation.usage = readUsage(reply.usage);
  if (Array.isArray(reply.transcript)) observation.transcript = readTranscript(reply.transcript);
  return observation;
}

function readFailure(reply: Record<string, unknown>): Observation | undefined {
  if (UNREADABLE in reply) return badReply(String(reply[UNREADABLE]));
  return reply.error ? readError(reply.error) : undefined;
}

function readAnswer(reply: Record<string, unknown>, entriesOptional: boolean): Observation {
  const { entries } = reply;
  if (entries === undefined || entries === null) {
    if (entriesOptional) return readEntries([]);
    if (hasAmounts(reply)) return readAmounts(reply);
    const field = misnamedAmount(reply);
    const hint = field ? ` "${field}" is not read.` : "invoices" in reply ? FOR_LIVES : "";
    return badReply(`The reply has no "entries": ${show(reply)}. Nor has it amounts.${hint} ${SHAPES}`);
  }
  if (!entriesOptional && hasAmounts(reply))
    return badReply('The reply has both "entries" and amounts, and only one of them could be checked. Leave one out.');
  if (Array.isArray(entries)) return readEntries(entries);
  return badReply(`"entries" is ${show(entries)}. It must be a list of { account, debit, credit }.`);
}

/** Bounded, so that a sum of them is finite, as JSON needs. */
const isCount = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER;

function readError(error: unknown): Observation {
  const fields: Record<string, unknown> = isRecord(error) ? error : { message: error };
  const { kind, message: given, retryAfterMs, fatal } = fields;
  const message = typeof given === "string" ? given.slice(0, MESSAGE_CHARS_MAX) : show(error);
  if (kind === "unsupported") return { outcome: kind, message };
  if (kind === "unavailable") {
    const waits = isCount(retryAfterMs);
    return {
      outcome: kind,
      message,
      ...(waits && { retryAfterMs: retryAfterMs + 0 }),
      ...(fatal === true && { fatal }),
    };
  }
  if ((kind ?? "fault") === "fault") return { outcome: "fault", fault: "crash", message };
  return badReply(
    `The error's kind is ${show(kind)}. Use "fault", "unavailable" or "unsupported". It said: ${message}`,
  );
}

function readUsage(given: Record<string, unknown>): Usage {
  const usage: Usage = {};
  const counts = {
    requests: given.requests,
    // Agents often pass on their provider's usage as it came.
    inputTokens: given.inputTokens ?? given.input_tokens ?? given.prompt_tokens,
    outputTokens: given.outputTokens ?? given.output_tokens ?? given.completion_tokens,
    costUsd: given.costUsd,
  };
  for (const [name, count] of Object.entries(counts)) {
    // Adding zero turns -0 into 0, as storing it would.
    if (isCount(count)) usage[name as keyof Usage] = count + 0;
  }
  return usage;
}

/** A throw, with the part of its stack that is in the agent's own code. */
export function readThrow(error: unknown): Observation {
  if (!(error instanceof Error)) return { outcome: "fault", fault: "crash", message: `It threw ${show(error)}.` };
  const message = `${error.name}: ${error.message}`.slice(0, MESSAGE_CHARS_MAX);
  const frames = String(error.stack)
    .split("\n")
    .filter(
      (line) =>
        line.startsWith("    at ") && !line.includes(codeFolder) && !/node:|\(<anonymous>\)|\(index /.test(line),
    );
  return { outcome: "fault", fault: "crash", message, stderr: [message, ...frames].join("\n") };
}

export function timedOut(timeoutMs: number): Observation {
  const message = `No answer within ${timeoutMs} ms, even when asked alone. If it only needs longer, raise "timeoutMs".`;
  return { outcome: "fault", fault: "timeout", message };
}

export const isTimeout = (one: Observation) => one.outcome === "fault" && one.fault === "timeout";
