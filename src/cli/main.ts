#!/usr/bin/env node
import { CommanderError } from "commander";
import { UsageError } from "../ledger/usage-error.js";
import { exitCodes } from "../observations/report.js";
import { createProgram } from "./program.js";

/** Node's own code for a crash is 1, which here would claim that the agents disagree. */
function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : exitCodes.usage;
  if (error instanceof UsageError) {
    console.error(error.message);
    return exitCodes.usage;
  }
  console.error("ledgerdiff stopped on an unexpected error, and reached no verdict.\n", error);
  return exitCodes.inconclusive;
}

process.on("uncaughtException", (error) => process.exit(exitCodeOf(error)));

try {
  await createProgram().parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
