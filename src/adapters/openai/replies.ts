import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { digest } from "../../base/digest.js";
import { UsageError } from "../../base/usage-error.js";
import { writeWhole } from "../../base/whole-file.js";
import type { Call } from "../../world/agent.js";
import type { AdapterContext } from "../spec.js";
import type { AskModel } from "./exchange.js";
import { Outage } from "./failures.js";

const recording = z.object({
  runId: z.string(),
  agent: z.string(),
  caseId: z.string(),
  trial: z.number(),
  exchanges: z.array(
    z.object({
      requestHash: z.string(),
      status: z.number(),
      body: z.unknown(),
      latencyMs: z.number(),
      stream: z.string().optional(),
    }),
  ),
});
type Recording = z.infer<typeof recording>;

/** One call's way to its model. */
export interface Line {
  /** Gives the model's doing, and throws anything else as an `Outage`. */
  send: AskModel;
  /** Saves the replies, if they are being recorded. For a call that ended with the agent's own result. */
  keep(): void;
  /** Set when the call is to be replayed and was never recorded. */
  missing?: Outage | undefined;
  /** It is being replayed, and has replies to give. */
  isRecorded?: boolean;
}

/** Stands between one call and its provider. */
export type Tape = (call: Call, live: AskModel) => Line;

const hash = (value: unknown) => digest(value, 32);

/** One file a call. Each reply is kept with a hash of its whole request, so any change to prompt or tools misses. */
export function openTape(agent: string, { replies, runId }: AdapterContext): Tape {
  if (!replies) return (_call, live) => ({ send: live, keep() {} });
  const { mode, directory } = replies;
  if (mode === "record") makeFolder(directory);
  else if (!existsSync(directory)) {
    throw new UsageError(`There are no replies to replay in ${directory}. Record them first, with --record.`);
  }

  const attemptsByKey = new Map<string, string[]>();
  /** Asking again about one case, as a check for flakes does, is a new attempt and gets replies of its own. */
  function pathOf({ request, trial, schedule, script, attemptId }: Call): string {
    const key = hash([agent, request, trial, schedule, ...(script ? [script] : [])]);
    const attempts = attemptsByKey.get(key) ?? [];
    attemptsByKey.set(key, attempts);
    const pathAt = (index: number) => join(directory, `${key}-${index}.json`);
    if (!attempts.includes(attemptId)) {
      // A resumed run keeps what it recorded before it was interrupted.
      while (mode === "record" && read(pathAt(attempts.length))?.runId === runId) attempts.push("");
      attempts.push(attemptId);
    }
    return pathAt(attempts.indexOf(attemptId));
  }

  const record: Tape = (call, live) => {
    const path = pathOf(call);
    const kept: Recording = { runId, agent, caseId: call.request.id, trial: call.trial, exchanges: [] };
    return {
      async send(request, route) {
        const requestHash = hash(request);
        const exchange = await live(request, route);
        kept.exchanges.push({ requestHash, ...exchange });
        return exchange;
      },
      keep() {
        writeWhole(path, JSON.stringify(kept));
      },
    };
  };

  const miss = (why: string) => new Outage(`No recorded reply in ${directory}: ${why}.`, { retryAfterMs: 0 });
  const replay: Tape = (call) => {
    const exchanges = read(pathOf(call))?.exchanges;
    const missing = exchanges
      ? undefined
      : miss("this case or trial was not recorded. Use the seed, cases and trials of the recorded run");
    return {
      missing,
      isRecorded: Boolean(exchanges?.length),
      async send(request) {
        const wanted = hash(request);
        const index = exchanges?.findIndex(({ requestHash }) => requestHash === wanted) ?? -1;
        const [found] = index < 0 ? [] : (exchanges?.splice(index, 1) ?? []);
        if (found) return found;
        throw missing ?? miss("the prompt, the tools or the settings have changed since. Record again");
      },
      keep() {},
    };
  };

  return mode === "record" ? record : replay;
}

/** Any one reply that was recorded for this agent. */
export function someReplyOf(agent: string, directory: string): { body: unknown } | undefined {
  for (const name of existsSync(directory) ? readdirSync(directory) : []) {
    const kept = /^[0-9a-f]{32}-\d+\.json$/.test(name) ? read(join(directory, name)) : undefined;
    if (kept?.agent === agent && kept.exchanges[0]) return kept.exchanges[0];
  }
  return undefined;
}

function makeFolder(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true });
  } catch (error) {
    throw new UsageError(
      `Replies can't be recorded in ${directory}: ${(error as Error).message}. Name another folder.`,
    );
  }
}

function read(path: string): Recording | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return recording.parse(JSON.parse(readFileSync(path, "utf8")));
  } catch {
    throw new UsageError(`${path} is not a recording of model replies. Delete it and record again.`);
  }
}
