import * as z from "zod";
import { limits } from "../../base/limits.js";
import { quote } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import { type Case, completeCase } from "../../cases/case.js";
import { effectiveTimes } from "../../cases/effective-times.js";
import type { CaseWithFaults } from "../../world/fault-schedule.js";
import { writtenCaseSchema } from "../case-schema.js";
import { finishCase } from "../finish-case.js";
import { isBefore } from "../instants.js";
import { type Problem, parseWith, problemError } from "../parse.js";
import { readJsonCases } from "./json.js";
import { fingerprint, Repeats } from "./repeats.js";
import { type CaseFileSettings, EFFECTIVE_DAYS } from "./settings.js";
import { isJson, sampleOf, type Written } from "./source.js";

const rowSchema = z.compile(writtenCaseSchema);

async function* readWritten(path: string, settings: CaseFileSettings): AsyncIterable<Written[]> {
  const sample = sampleOf(path);
  yield* isJson(path, sample)
    ? readJsonCases(path, sample)
    : (await import("./csv.js")).readCsvCases(path, sample, settings);
}

/**
 * Streams a file of JSON Lines or CSV, and throws a `UsageError` at the first row that is wrong or in doubt. A repeated
 * id is reported at the end. The cases depend on the rows and the seed alone, never on how the file is laid out.
 */
export async function* readCases(
  path: string,
  settings: CaseFileSettings,
  seed: number,
): AsyncIterable<CaseWithFaults> {
  const repeats = new Repeats();
  let [rows, cases] = [0, 0];
  for await (const batch of readWritten(path, settings)) {
    for (const { value, source, name, isRecorded } of batch) {
      const written = parseWith(rowSchema, value, source, name);
      rows++;
      if (written.id !== undefined && !isRecorded) repeats.add(written.id);
      written.id ??= `row-${rows}`;
      const problems: Problem[] = [];
      const clockZone = settings.times && (settings.times === "utc" ? "UTC" : written.customer.timeZone);
      const subject = finishCase(written, problems, clockZone);
      if (!subject) throw problemError(source, problems, name);
      const days = settings.effectiveDays ?? EFFECTIVE_DAYS;
      for (const one of written.effectiveAt === undefined ? changesOf(subject, days, seed + rows) : [subject]) {
        if (++cases > limits.cases) throw new UsageError(`${path} gives more than 100 million cases. Split it.`);
        yield written.faults ? { ...one, faults: written.faults } : one;
      }
    }
  }
  if (rows === 0) throw new UsageError(`${path} has no cases. Add at least one.`);
  await refuseRepeats(repeats.suspects(), path, settings);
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

async function refuseRepeats(suspects: Set<number>, path: string, settings: CaseFileSettings): Promise<void> {
  if (suspects.size === 0) return;
  const sources = new Map<string, string>();
  for await (const batch of readWritten(path, settings)) {
    for (const { value, source, name } of batch) {
      const { id } = parseWith(rowSchema, value, source);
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
export async function caseFileNotes(path: string, settings: CaseFileSettings): Promise<string[]> {
  const sample = sampleOf(path);
  if (isJson(path, sample)) return [];
  const { findTable, tableNotes } = await import("./csv.js");
  return tableNotes(findTable(path, sample, settings), settings).map((note) => `${path}: ${note}`);
}
