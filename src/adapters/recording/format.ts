import { closeSync, openSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import type { CaseSettings } from "../../cases/features/index.js";
import type { AnyCase } from "../../cases/life/life.js";
import type { AgentProfile } from "../../world/agent.js";
import type { FaultSchedule } from "../../world/fault-schedule.js";
import type { Observation } from "../../world/observation.js";

const HEADER_BYTES_MAX = 1024 * 1024;

/** A recording is JSON Lines: `{ "recording": header }`, then one `RecordedAnswer` for each case. */
export interface RecordingHeader {
  version: 1;
  agent: AgentProfile;
  recordedAt: string;
  seed: number;
  cases: number;
  /** Absent when the cases came from a file. */
  settings?: CaseSettings;
}

export interface RecordedAnswer {
  case: AnyCase;
  schedule?: FaultSchedule;
  observation: Observation;
}

const CHECK = ',"check":';

/** Each line ends with its own checksum, so that one test finds any damage, in a trace as well as in an amount. */
export function sealed(value: { recording: RecordingHeader } | RecordedAnswer): string {
  const fields = JSON.stringify(value).slice(0, -1);
  return `${fields}${CHECK}${crc32(fields)}}`;
}

/** Undefined unless the line is as `sealed` wrote it. */
export function unsealed<Value>(line: string): Value | undefined {
  const fields = line.slice(0, line.lastIndexOf(CHECK));
  return line === `${fields}${CHECK}${crc32(fields)}}` ? JSON.parse(line) : undefined;
}

/** Undefined when there is no such file, or it is not a recording. */
export function readRecordingHeader(path: string): RecordingHeader | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const start = Buffer.alloc(HEADER_BYTES_MAX);
    const [line = ""] = start.toString("utf8", 0, readSync(file, start)).split("\n", 1);
    const recording = unsealed<{ recording?: RecordingHeader }>(line.trim())?.recording;
    return recording?.version === 1 ? recording : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
