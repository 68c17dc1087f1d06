import { randomUUID } from "node:crypto";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { UsageError } from "../../base/usage-error.js";
import { type RecordedAnswer, type RecordingHeader, readRecordingHeader, sealed } from "./format.js";

/** Room for the count and the checksum, which are known only at the end. */
const HEADER_SPARE_BYTES = 24;

export interface RecordingWriter {
  add(answers: RecordedAnswer[]): void;
  /** Gives the file its name. Until then, an earlier recording is untouched. Nothing is kept if there is no answer. */
  finish(path: string): void;
}

export function startRecording(out: string, about: Omit<RecordingHeader, "cases">): RecordingWriter {
  if (existsSync(out) && statSync(out).size > 0 && !readRecordingHeader(out)) {
    throw new UsageError(`${out} exists and is not a recording, so it was left alone. Choose another --out.`);
  }
  const draft = `${out}.${randomUUID()}.tmp`;
  const header = (cases: number) => sealed({ recording: { ...about, cases } });
  let file: number;
  try {
    mkdirSync(dirname(out), { recursive: true });
    file = openSync(draft, "wx");
  } catch (error) {
    throw new UsageError(`Can't write ${out} (${(error as NodeJS.ErrnoException).code}). Choose another --out.`);
  }
  const headerChars = header(0).length + HEADER_SPARE_BYTES;
  writeFileSync(file, `${header(0).padEnd(headerChars)}\n`);
  let cases = 0;
  return {
    add(answers) {
      writeFileSync(file, answers.map((answer) => `${sealed(answer)}\n`).join(""));
      cases += answers.length;
    },
    finish(path) {
      writeSync(file, header(cases).padEnd(headerChars), 0);
      closeSync(file);
      if (cases > 0) renameSync(draft, path);
      else rmSync(draft);
    },
  };
}
