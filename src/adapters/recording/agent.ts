import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { UsageError } from "../../base/usage-error.js";
import { sortedJson } from "../../base/values.js";
import { type AnyRequest, requestFor } from "../../cases/request.js";
import type { Agent } from "../../world/agent.js";
import type { FaultSchedule } from "../../world/fault-schedule.js";
import type { Observation } from "../../world/observation.js";
import { fileLines } from "../file-lines.js";
import type { SpecOf } from "../spec.js";
import { type RecordedAnswer, readRecordingHeader, unsealed } from "./format.js";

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
  let found = 0;
  for await (const lines of fileLines(path)) {
    for (const { text, number } of lines) {
      if (number === 1) continue;
      const answer = unsealed<Partial<RecordedAnswer>>(text);
      if (!answer?.case) throw refuse(`is damaged at line ${number}. ${remake}`);
      answers.set(keyOf(requestFor(role, answer.case), answer.schedule), JSON.stringify(answer.observation));
      found++;
    }
  }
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

function keyOf(request: AnyRequest, schedule: FaultSchedule | undefined): string {
  return createHash("sha256")
    .update(sortedJson([request, schedule]))
    .digest("base64");
}
