import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileError } from "../base/json-file.js";

/** Makes the file's folder, and refuses now what could not be written after a long run. */
export function prepareToWrite(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const exists = existsSync(path);
    if (exists && statSync(path).isDirectory()) throw new Error("it is a folder");
    accessSync(exists ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw fileError("write", path, error);
  }
}

export function writeText(path: string, text: string): void {
  prepareToWrite(path);
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw fileError("write", path, error);
  }
}
