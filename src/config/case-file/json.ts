import { createReadStream } from "node:fs";
import { isRecord } from "../../adapters/values.js";
import { UsageError } from "../../ledger/usage-error.js";
import { parseJson, readJsonFile } from "../json-file.js";
import { RECORD_BYTES_MAX, type Written } from "./source.js";

/** A recording's lines hold transcripts too. */
const LINE_LENGTH_MAX = 16 * RECORD_BYTES_MAX;

function written(value: unknown, source: string): Written[] {
  if (!isRecord(value)) return [{ value, source }];
  if ("recording" in value) return [];
  if ("observation" in value) return [{ value: value.case, source, isRecorded: true }];
  // Other languages write null for what is absent, and a logged request has its operation.
  for (const key in value) if (value[key] === null || key === "operation") delete value[key];
  return [{ value, source }];
}

/** JSON Lines, streamed in batches; or one JSON document that is a case or a list of them. */
export async function* readJsonCases(path: string, sample: Buffer): AsyncIterable<Written[]> {
  if (/^\s*(\[|\{\s*\n)/.test(new TextDecoder().decode(sample))) {
    yield [readJsonFile(path)].flat().flatMap((value, at) => written(value, `${path}, case ${at + 1}`));
    return;
  }
  let line = 0;
  let rest = "";
  const read = (text: string) => {
    const source = `${path}, line ${++line}`;
    const trimmed = text.trim();
    return trimmed ? written(parseJson(trimmed, source), source) : [];
  };
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    if (rest.length > LINE_LENGTH_MAX) {
      throw new UsageError(`${path}, line ${line + 1} is over 16 MB long. Put each case on a line of its own.`);
    }
    yield lines.flatMap(read);
  }
  yield read(rest);
}
