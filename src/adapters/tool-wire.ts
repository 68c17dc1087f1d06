import * as z from "zod";
import { messageOf, ToolError } from "../world/errors.js";
import { worldTools } from "../world/tools.js";

let described: { name: string; description: string; inputSchema: object }[] | undefined;

/** The world's tools as HTTP and MCP list them. */
export function describeTools() {
  described ??= worldTools.map(({ name, description, input }) => ({
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: "input" }),
  }));
  return described;
}

export function toolFailure(error: unknown): { status: number; code: string; message: string } {
  const { status, code } = error instanceof ToolError ? error : { status: 500, code: "internal" };
  return { status, code, message: messageOf(error) };
}
