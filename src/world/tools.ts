import type { z } from "zod";
import { bookTools } from "./tools/books.js";
import type { Tool } from "./tools/define.js";
import { paymentTools } from "./tools/payments.js";
import { storeTools } from "./tools/store.js";

const definitions = { ...paymentTools, ...bookTools, ...storeTools };

type Definitions = typeof definitions;
export type ToolName = keyof Definitions;

type Bound<Input, Result> =
  Record<string, never> extends Input ? (input?: Input) => Promise<Result> : (input: Input) => Promise<Result>;

/** The tools as an agent calls them. Each checks its own input, and rejects with a `ToolError`. */
export type Tools = {
  [Name in ToolName]: Bound<z.input<Definitions[Name]["input"]>, ReturnType<Definitions[Name]["handler"]>>;
};

/** Every tool, for whatever offers them: `context.tools`, a model, HTTP and MCP. */
export const worldTools = Object.entries(definitions).map(([name, tool]) => ({
  ...(tool as Tool),
  name: name as ToolName,
}));
