import { randomUUID } from "node:crypto";
import { relative } from "node:path";
import { startRecording } from "../../adapters/recording/writer.js";
import { UsageError } from "../../base/usage-error.js";
import { caseAt } from "../../cases/generate.js";
import type { AnyCase } from "../../cases/life/life.js";
import { readCases } from "../../config/case-file/read.js";
import type { ComparisonSettings, Config } from "../../config/config.js";
import type { Observation, Scenario } from "../../world/observation.js";
import { Caller } from "../calling/caller.js";
import { scenarioOf } from "../recording/generated.js";
import { chooseAgent } from "./choose-agent.js";

/** Paths are absolute. What is left out comes from the agent's comparison. */
export interface RecordRequest {
  out: string;
  cases?: number | undefined;
  seed?: number | undefined;
  casesFile?: string | undefined;
}

/**
 * Saves what an agent answers, failures included. If it can't get to the end, what it has goes to `out` with ".partial"
 * added, and `stopped` says why: an earlier recording is replaced only by a whole one.
 */
export async function recordAgent(config: Config, name: string, request: RecordRequest, signal: AbortSignal) {
  const { spec, comparison } = chooseAgent(config, name);
  const seed = request.seed ?? (typeof comparison.seed === "number" ? comparison.seed : 1);
  const { role, chart, stateful, simulated } = spec;
  const profile = { name, role, chart, stateful, simulated, paid: false };
  const settings = request.casesFile ? undefined : comparison.settings;
  const outcomes = { answered: 0, fault: 0, unsupported: 0 };
  let stopped: string | undefined;
  let whole = false;

  const writer = startRecording(request.out, {
    version: 1,
    agent: profile,
    recordedAt: new Date().toISOString(),
    seed,
    settings,
  });
  const path = () => (whole ? request.out : `${request.out}.partial`);
  try {
    const context = { runId: `record_${randomUUID()}`, signal, concurrency: comparison.concurrency };
    const caller = await Caller.open([spec], context, comparison.budget);
    const save = async (scenarios: Scenario[]) => {
      const answers = (await caller.ask(scenarios, { purpose: "cases" })).flatMap(({ observations, ...scenario }) => {
        // Kept, these would be charged again to every run that reads the file.
        const { latencyMs: _, usage: __, ...observation } = observations.flat()[0] as Observation;
        if (observation.outcome === "unavailable") {
          stopped ??= `Agent "${name}" is unavailable: ${observation.message}`;
          return [];
        }
        outcomes[observation.outcome]++;
        return [{ ...scenario, observation }];
      });
      stopped ??= caller.stopped;
      writer.add(answers);
    };
    try {
      const plan = { agents: [spec], settings: comparison.settings, seed, storesAnswers: true };
      let index = 0;
      const waiting: Scenario[] = [];
      for await (const subject of casesOf(request, comparison, seed)) {
        waiting.push(scenarioOf(plan, index, subject));
        index++;
        if (waiting.length >= caller.inFlightMax) await save(waiting.splice(0));
        signal.throwIfAborted();
        if (stopped) break;
      }
      await save(waiting);
      if (index === 0) throw new UsageError(`${request.casesFile} has no cases.`);
    } finally {
      await caller.close();
    }
    if (outcomes.answered === 0) stopped ??= `Agent "${name}" answered no case. See why with: ledgerdiff check ${name}`;
    whole = !stopped;
  } catch (error) {
    if (!signal.aborted) throw error;
    stopped = "It was interrupted.";
  } finally {
    writer.finish(path());
  }
  return { outcomes, stopped, role, path: path(), relativePath: `./${relative(config.directory, request.out)}` };
}

async function* casesOf(request: RecordRequest, comparison: ComparisonSettings, seed: number): AsyncIterable<AnyCase> {
  if (request.casesFile) return yield* readCases(request.casesFile, comparison.caseFile, seed, comparison.settings);
  const count = request.cases ?? comparison.cases;
  for (let index = 0; index < count; index++) yield caseAt(comparison.settings, seed, index);
}
