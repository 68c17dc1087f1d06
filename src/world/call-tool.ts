import { ToolError } from "./errors.js";
import type { ToolName, Tools } from "./tools.js";

/** Calls a tool by a name and an input that came from outside. */
export async function callTool(tools: Tools, name: string, input: unknown): Promise<unknown> {
  if (!Object.hasOwn(tools, name)) {
    throw new ToolError(
      404,
      "unknown_tool",
      `There is no tool "${name}". Use one of: ${Object.keys(tools).join(", ")}.`,
    );
  }
  return (tools[name as ToolName] as (input: unknown) => Promise<unknown>)(input);
}
