import { spawnSync } from "node:child_process";

/** Undefined where the folder is no checkout, or git doesn't know the name. */
export function revParse(directory: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", ["rev-parse", ...args], { cwd: directory, encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}
