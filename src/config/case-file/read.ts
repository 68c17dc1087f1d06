import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import type { Case } from "../../cases/case.js";
import { parseJson } from "../json-file.js";
import { parseWith } from "../parse.js";
import { caseSchema } from "../schemas.js";
import type { CaseFileSettings } from "./settings.js";

export async function* readCases(path: string, _settings: CaseFileSettings, _seed: number): AsyncIterable<Case> {
  let line = 0;
  for await (const text of createInterface({ input: createReadStream(path), crlfDelay: Number.POSITIVE_INFINITY })) {
    const source = `${path}, line ${++line}`;
    if (text.trim()) yield parseWith(caseSchema, parseJson(text.trim(), source), source);
  }
}
