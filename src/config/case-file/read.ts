import * as z from "zod";
import { limits } from "../../base/limits.js";
import { quote } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import { isRecord } from "../../base/values.js";
import { isBefore } from "../../billing/written-instant.js";
import { type Case, completeCase } from "../../cases/case.js";
import { effectiveTimes } from "../../cases/effective-times.js";
import type { CaseSettings } from "../../cases/features/index.js";
import type { Life } from "../../cases/life/life.js";
import type { CaseWithFaults } from "../../world/fault-schedule.js";
import {
  isMeantAsLife,
  type WrittenCase,
  type WrittenLife,
  writtenCaseSchema,
  writtenLifeSchema,
} from "../case-schema.js";
import { finishCase } from "../finish-case.js";
import { finishLife, likelySlipsIn } from "../finish-life.js";
import { type Problem, parseWith, problemError } from "../parse.js";
import { readJsonCases } from "./json.js";
import { fingerprint, Repeats } from "./repeats.js";
import { type CaseFileSettings, EFFECTIVE_DAYS } from "./settings.js";
import { isJson, sampleOf, type Written } from "./source.js";

const rowSchema = z.compile(writtenCaseSchema);
const lifeSchema = z.compile(writtenLifeSchema);

/** Whether the agents are asked lives. */
type Kind = Pick<CaseSettings, "lives">;

async function* readWritten(path: string, settings: CaseFileSettings, { lives }: Kind): AsyncIterable<Written[]> {
  const sample = sampleOf(path);
  if (isJson(path, sample)) return yield* readJsonCases(path, sample);
  if (lives) {
    throw new UsageError(
      `${path} is not JSON, and a row of CSV can't hold the life that a "subscription" agent is asked. Write JSON Lines, with one life a line.`,
    );
  }
  yield* (await import("./csv.js")).readCsvCases(path, sample, settings);
}

function parseWritten({ value, source, name }: Written, { lives }: Kind): WrittenCase | WrittenLife {
  if (lives && isRecord(value) && "period" in value && !isMeantAsLife(value)) {
    throw new UsageError(
      `${source} is a case of one step, and a "subscription" agent is asked a whole life. Give "steps" and "until", or run the file on cancellation and proration agents.`,
    );
  }
  if (!lives && isRecord(value) && "steps" in value) {
    throw new UsageError(
      `${source} is a whole life, and these agents are asked one step. Run the file on agents whose role is "subscription".`,
    );
  }
  return lives ? parseWith(lifeSchema, value, source) : parseWith(rowSchema, value, source, name);
}

/**
 * Streams a file of JSON Lines or CSV, and throws a `UsageError` at the first row that is wrong or in doubt. A repeated
 * id is reported at the end. The cases depend on the rows and the seed alone, never on how the file is laid out.
 */
export async function* readCases(
  path: string,
  settings: CaseFileSettings,
  seed: number,
  kind: Kind = {},
): AsyncIterable<CaseWithFaults | Life> {
  const repeats = new Repeats();
  let [rows, cases] = [0, 0];
  for await (const batch of readWritten(path, settings, kind)) {
    for (const row of batch) {
      const written = parseWritten(row, kind);
      rows++;
      if (written.id !== undefined && !row.isRecorded) repeats.add(written.id);
      written.id ??= `row-${rows}`;
      const problems: Problem[] = [];
      const clockZone = settings.times && (settings.times === "utc" ? "UTC" : written.customer.timeZone);
      let made: (CaseWithFaults | Life)[] = [];
      if ("steps" in written) {
        const life = finishLife(written, problems, clockZone);
        if (life && !row.isRecorded) problems.push(...likelySlipsIn(life));
        if (life) made = [life];
      } else {
        const subject = finishCase(written, problems, clockZone);
        const days = settings.effectiveDays ?? EFFECTIVE_DAYS;
        if (subject) made = written.effectiveAt === undefined ? changesOf(subject, days, seed + rows) : [subject];
        if (written.faults) made = made.map((one) => ({ ...one, faults: written.faults }));
      }
      if (problems.length > 0) throw problemError(row.source, problems, row.name);
      for (const one of made) {
        if (++cases > limits.cases) throw new UsageError(`${path} gives more than 100 million cases. Split it.`);
        yield one;
      }
    }
  }
  if (rows === 0) throw new UsageError(`${path} has no cases. Add at least one.`);
  await refuseRepeats(repeats.suspects(), path, settings, kind);
}

/** A subscription, changed at several moments. Its own `effectiveAt` is the earliest that they may be. */
function changesOf(subscription: Case, count: number, seed: number): Case[] {
  return effectiveTimes(subscription, count, seed).map((time, at) =>
    completeCase({
      ...subscription,
      id: count > 1 ? `${subscription.id}#${at + 1}` : subscription.id,
      effectiveAt: isBefore(time, subscription.effectiveAt) ? subscription.effectiveAt : time,
    }),
  );
}

async function refuseRepeats(
  suspects: Set<number>,
  path: string,
  settings: CaseFileSettings,
  kind: Kind,
): Promise<void> {
  if (suspects.size === 0) return;
  const sources = new Map<string, string>();
  for await (const batch of readWritten(path, settings, kind)) {
    for (const row of batch) {
      const { source, name } = row;
      const { id } = parseWritten(row, kind);
      if (id === undefined || !suspects.has(fingerprint(id))) continue;
      const earlier = sources.get(id)?.slice(`${path}, `.length);
      const way = name ? 'set caseFile.columns to {"id": null}' : "leave the ids out";
      const message = `is ${quote(id)}, as in ${earlier}. Give each case its own id, or ${way} to have them numbered.`;
      if (earlier) throw problemError(source, [{ path: ["id"], message }], name);
      sources.set(id, source);
    }
  }
}

/** What a person should know about how the file is read, before a run. */
export async function caseFileNotes(path: string, settings: CaseFileSettings, { lives }: Kind = {}): Promise<string[]> {
  const sample = sampleOf(path);
  if (lives || isJson(path, sample)) return [];
  const { findTable, tableNotes } = await import("./csv.js");
  return tableNotes(findTable(path, sample, settings), settings).map((note) => `${path}: ${note}`);
}
