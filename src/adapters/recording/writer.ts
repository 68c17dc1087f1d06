import { existsSync, statSync } from "node:fs";
import { UsageError } from "../../base/usage-error.js";
import { Draft } from "../../base/whole-file.js";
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
  const draft = new Draft(out);
  const header = (cases: number) => sealed({ recording: { ...about, cases } });
  const headerChars = header(0).length + HEADER_SPARE_BYTES;
  draft.append(`${header(0).padEnd(headerChars)}\n`);
  let cases = 0;
  return {
    add(answers) {
      const earlier = cases;
      // A write that fails discards the draft, which leaves no answer to keep.
      cases = 0;
      draft.append(answers.map((answer) => `${sealed(answer)}\n`).join(""));
      cases = earlier + answers.length;
    },
    finish(path) {
      if (cases === 0) return draft.discard();
      draft.overwriteStart(header(cases).padEnd(headerChars));
      draft.keep(path);
    },
  };
}
