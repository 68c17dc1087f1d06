import { fileLines } from "../../adapters/file-lines.js";
import type { RecordedAnswer } from "../../adapters/recording/format.js";
import { parseJson, readJsonFile } from "../../base/json-file.js";
import { isRecord } from "../../base/values.js";
import { nullableFields } from "./fields.js";
import type { Written } from "./source.js";

const BATCH_CASES = 1000;

function written(value: unknown, source: string): Written[] {
  if (!isRecord(value)) return [{ value, source }];
  if ("recording" in value) return [];
  if ("observation" in value) {
    // With the faults that it met, so that its answer is found whatever the run's seed.
    const { case: subject, schedule } = value as Partial<RecordedAnswer>;
    return [{ value: { ...subject, ...schedule }, source, isRecorded: true }];
  }
  // Other languages write null for what is absent, and a logged request has its operation.
  for (const key in value)
    if ((value[key] === null && !nullableFields.includes(key)) || key === "operation") delete value[key];
  return [{ value, source }];
}

/** JSON Lines, streamed in batches; or one JSON document that is a case or a list of them. */
export async function* readJsonCases(path: string, sample: Buffer): AsyncIterable<Written[]> {
  if (/^\s*(\[|\{\s*\n)/.test(new TextDecoder().decode(sample))) {
    const document = readJsonFile(path);
    const values = Array.isArray(document) ? document : [document];
    for (let first = 0; first < values.length; first += BATCH_CASES) {
      const batch = values.slice(first, first + BATCH_CASES);
      yield batch.flatMap((value, at) => written(value, `${path}, case ${first + at + 1}`));
    }
    return;
  }
  for await (const lines of fileLines(path)) {
    yield lines.flatMap(({ text, number }) => {
      const source = `${path}, line ${number}`;
      return written(parseJson(text, source), source);
    });
  }
}
