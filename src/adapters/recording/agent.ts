import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, existsSync } from "node:fs";
import { type AgentRequest, requestFor } from "../../cases/request.js";
import { UsageError } from "../../ledger/usage-error.js";
import type { Agent } from "../../observations/agent.js";
import type { Observation } from "../../observations/observation.js";
import type { FaultSchedule } from "../../observations/schedule.js";
import { readLines } from "../process/lines.js";
import type { SpecOf } from "../spec.js";
import { isRecord } from "../values.js";
import { type RecordedAnswer, readRecordingHeader } from "./header.js";

/** Answers from a file that `ledgerdiff record` wrote, and only for the very cases that it holds. */
export async function openRecordingAgent({ name, role, connection: { path } }: SpecOf<"recording">): Promise<Agent> {
  const refuse = (text: string) => new UsageError(`Agent "${name}": ${path} ${text}`);
  const remake = "Write it with: ledgerdiff record AGENT --out FILE";
  const header = readRecordingHeader(path);
  if (!header) throw refuse(`${existsSync(path) ? "is not a recording" : "does not exist"}. ${remake}`);
  if (header.agent.role !== role) {
    throw refuse(`holds the answers of a ${header.agent.role} agent. Set "role" to "${header.agent.role}".`);
  }

  // Kept as text, which takes a fraction of the memory and gives each caller its own copy.
  const answers = new Map<string, string>();
  let lines = 0;
  let found = 0;
  const file = createReadStream(path);
  const take = (line: string) => {
    if (++lines === 1 || !line.trim()) return;
    try {
      const { case: subject, schedule, observation } = JSON.parse(line) as RecordedAnswer;
      if (observation.outcome === "answered" && !Array.isArray(observation.entries)) throw new Error();
      answers.set(keyOf(requestFor(role, subject), schedule), JSON.stringify(observation));
      found++;
    } catch {
      file.destroy(refuse(`is damaged at line ${lines}. ${remake}`));
    }
  };
  const unfinished = readLines(file, take);
  file.on("end", () => take(unfinished()));
  await once(file, "close");
  if (found < header.cases) throw refuse(`has ${found} of its ${header.cases} answers, so it was cut short. ${remake}`);

  const message = `The recording doesn't have this case. To run those that it has, add --cases-file ${path} --seed ${header.seed}.`;
  return {
    batchMax: 1024,
    inFlightMax: 1024,
    run: async (calls) =>
      calls.map(({ request, schedule }): Observation => {
        const answer = answers.get(keyOf(request, schedule));
        return answer ? JSON.parse(answer) : { outcome: "unsupported", message };
      }),
    close: async () => answers.clear(),
  };
}

function keyOf(request: AgentRequest, schedule: FaultSchedule | undefined): string {
  const inOrder = (_: string, value: unknown) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return createHash("sha256")
    .update(JSON.stringify([request, schedule], inOrder))
    .digest("base64");
}
