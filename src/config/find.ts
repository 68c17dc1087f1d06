import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../base/usage-error.js";

const configNames = ["ts", "mts", "js", "mjs", "cjs", "json"].map((ending) => `ledgerdiff.config.${ending}`);

export const isScript = (path: string) => /\.[cm]?[jt]s$/.test(path);

export function configsIn(directory: string): string[] {
  return configNames.filter((name) => existsSync(resolve(directory, name)));
}

/** The absolute path of the file that was named, or else of the working directory's configuration. */
export function findConfig(file?: string): string {
  if (file !== undefined) {
    if (existsSync(file)) return resolve(file);
    throw new UsageError(`The configuration ${resolve(file)} doesn't exist. Check --config.`);
  }
  const [name, other] = configsIn(".");
  if (other) throw new UsageError(`This folder has both ${name} and ${other}. Remove one, or choose with --config.`);
  if (name) return resolve(name);
  throw new UsageError(
    `${process.cwd()} has no ledgerdiff.config.json, .ts or .js. Write one with "ledgerdiff init", or name one with --config.`,
  );
}
