import { existsSync } from "node:fs";
import type { AgentSpec } from "../adapters/spec.js";
import type { Config } from "./config.js";
import { problemError } from "./parse.js";

/** Checked only for the agents that are about to run: another's file may be waiting to be built. */
export function requireAgentFiles(config: Config, agents: AgentSpec[]): void {
  const problems = agents.flatMap(({ name, connection }) => {
    if (connection.kind !== "module" || existsSync(connection.path)) return [];
    const message = `leads to ${connection.path}, which doesn't exist. Paths are relative to ${config.directory}.`;
    return { path: ["agents", name, "module"], message };
  });
  if (problems.length > 0) throw problemError(config.path ?? "The configuration", problems);
}
