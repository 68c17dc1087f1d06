import { readFileSync, statSync } from "node:fs";
import { isSurelySmall, Room } from "./json-size.js";
import { UsageError } from "./usage-error.js";

const FILE_MEGABYTES_MAX = 256;

const causes: Record<string, string> = {
  ENOENT: "there is no such file or folder",
  EISDIR: "it is a folder",
  ENOTDIR: "part of its path is not a folder",
  EACCES: "permission is denied",
};
const shortages: Record<string, string> = {
  ENOSPC: "its disk is full",
  EDQUOT: "its disk is over a quota",
  EFBIG: "it would be over the limit on a file's size",
};

export function fileError(action: "read" | "write", path: string, error: unknown): UsageError {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (code in shortages)
    return new UsageError(`Can't ${action} ${path}: ${shortages[code]}. Make room, or name another.`);
  return new UsageError(`Can't ${action} ${path}: ${causes[code] ?? message}. Check the path.`);
}

/** Refuses what is too deep or too large to parse safely. Bytes are UTF-8. */
export function parseJson(json: string | Uint8Array, source: string): unknown {
  try {
    if (typeof json !== "string") new Room().takeJson(json);
    else if (!isSurelySmall(json)) new Room().takeJson(Buffer.from(json));
  } catch (error) {
    throw new UsageError(`${source} ${(error as Error).message}`);
  }
  const text = typeof json === "string" ? json : new TextDecoder().decode(json);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (/^<{7} /m.test(text)) throw new UsageError(`${source} has a merge conflict. Resolve it first.`);
    const { message } = error as Error;
    const position = /at position (\d+)/.exec(message)?.[1];
    const line = position && text.includes("\n") ? `, line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const cause = message.replace(/( in JSON)? at position.*/, "").replace(/[\p{Cc}\s]+/gu, " ");
    throw new UsageError(`${source}${line}: ${cause}. Write JSON in UTF-8, with no comments or trailing commas.`);
  }
}

export function readBytes(path: string, megabytesMax: number): Buffer {
  try {
    if (statSync(path).size > megabytesMax * 2 ** 20) throw new Error(`it is over ${megabytesMax} MB`);
    return readFileSync(path);
  } catch (error) {
    throw fileError("read", path, error);
  }
}

export const readJsonFile = (path: string): unknown => parseJson(readBytes(path, FILE_MEGABYTES_MAX), path);
