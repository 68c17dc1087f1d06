import type { Command } from "commander";
import { printJson } from "../json-output.js";

export function register(program: Command): void {
  program
    .command("schema")
    .description("print the JSON Schema of the configuration")
    .action(async () => printJson((await import("../../config/json-schema.js")).configJsonSchema()));
}
