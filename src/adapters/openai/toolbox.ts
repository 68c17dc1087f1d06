import { resolve } from "node:path";
import * as z from "zod";
import { UsageError } from "../../base/usage-error.js";
import { isRecord } from "../../base/values.js";
import type { AgentRequest } from "../../cases/request.js";
import { callTool } from "../../world/call-tool.js";
import { type Tools, worldTools } from "../../world/tools.js";
import { endsWithin } from "../../world/wall-clock.js";
import { readEntries } from "../entries.js";
import { importFile } from "../module/load.js";
import { localTimeoutMs, type SpecOf } from "../spec.js";
import { amountsTool, giveAmounts } from "./amounts-tool.js";
import { calculate } from "./calculator.js";
import type { ToolDefinition } from "./dialects.js";

/** What a mock is given. It is made anew for each conversation, so it can key a mock's own state. */
export interface MockContext {
  request: AgentRequest;
  /** The world's tools, through which a mock reads the subscription and posts to the ledger. */
  tools: Tools;
}

/** One of a user's own tools: what the model is told of it, and the mock that stands in for it. */
export interface ModelTool<Input = never> {
  name: string;
  description?: string;
  /** A JSON Schema, against which the model's arguments are checked. */
  parameters?: Record<string, unknown>;
  /** What it returns goes to the model. To refuse a call, return the error. */
  mock(input: Input, context: MockContext): unknown;
}

export interface OfferedTool {
  definition: ToolDefinition;
  /** What is wrong with these arguments, if anything. */
  check(input: Record<string, unknown>): string | undefined;
  run(input: Record<string, unknown>, context: MockContext): unknown;
}

/** Every tool is paid for in every request, so a model gets only those that the bundled prompts need. */
const DEFAULT_TOOLS = ["get_subscription", "post_entries"];

export async function loadTools(spec: SpecOf<"openai">): Promise<Map<string, OfferedTool>> {
  const { tools = DEFAULT_TOOLS, calculator } = spec.connection.settings;
  const listed = await Promise.all(
    tools.map((entry) => (/[./]/.test(entry) ? ownTools(spec, entry) : worldTool(spec, entry))),
  );
  const offered = new Map<string, OfferedTool>();
  for (const tool of [...listed.flat(), ...(calculator ? [calculatorTool] : [])]) {
    const { name } = tool.definition;
    if (offered.has(name)) throw new UsageError(`Agent "${spec.name}" has two tools named "${name}". Keep one.`);
    offered.set(name, tool);
  }
  if (offered.has(amountsTool.name) && offered.has("post_entries"))
    throw new UsageError(`Agent "${spec.name}" has both ${amountsTool.name} and post_entries. Keep one.`);
  return offered;
}

function checkWith(schema: z.ZodType): OfferedTool["check"] {
  return (input) => {
    const { error } = schema.safeParse(input);
    return error?.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "arguments"}: ${message}`).join("; ");
  };
}

function fromZod(name: string, description: string, input: z.ZodType, run: OfferedTool["run"]): OfferedTool {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, { io: "input" });
  return { definition: { name, description, parameters }, check: checkWith(input), run };
}

function worldTool(spec: SpecOf<"openai">, name: string): OfferedTool {
  if (name === amountsTool.name) return fromZod(name, amountsTool.description, amountsTool.input, giveAmounts);
  const found = worldTools.find((tool) => tool.name === name);
  if (!found) {
    const names = [...worldTools, amountsTool].map((tool) => tool.name).join(", ");
    throw new UsageError(`Agent "${spec.name}": "tools" lists "${name}". Give a module's path, or one of ${names}.`);
  }
  const tool = fromZod(name, found.description, found.input, (input, { tools }) => callTool(tools, name, input));
  if (name !== "post_entries") return tool;
  // The tool's schema would read a line that has an "amount" and no side as two zeros.
  const checkLines = (lines: unknown) => {
    const read = readEntries(lines as unknown[]);
    return read.outcome === "fault" ? read.message : undefined;
  };
  return { ...tool, check: (input) => tool.check(input) ?? checkLines(input.entries) };
}

const calculatorTool = fromZod(
  "calculate",
  "Works out an arithmetic expression exactly.",
  z.object({ expression: z.string().describe("Numbers, + - * / and brackets, such as 999 * 5 / 30.") }),
  ({ expression }) => {
    try {
      return { result: calculate(String(expression)) };
    } catch (error) {
      return { error: (error as Error).message };
    }
  },
);

const ownTool = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, "providers take up to 64 letters, digits, _ and -"),
  description: z.string().default(""),
  parameters: z.record(z.string(), z.unknown()).default({ type: "object", properties: {} }),
  mock: z.custom<OfferedTool["run"]>((value) => typeof value === "function", "must be a function"),
});

async function ownTools(spec: SpecOf<"openai">, file: string): Promise<OfferedTool[]> {
  const path = resolve(spec.directory, file);
  try {
    const { default: exported } = await importFile(path);
    // What a compiler makes of `export default` in CommonJS arrives one level down.
    const list = isRecord(exported) ? exported.default : exported;
    return z
      .array(ownTool)
      .parse(list)
      .map(({ mock, ...definition }) => ({
        definition,
        check: checkWith(z.fromJSONSchema(definition.parameters)),
        run: withTimeout(mock, localTimeoutMs(spec)),
      }));
  } catch (error) {
    const why = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new UsageError(
      `Agent "${spec.name}": the tools in ${path} could not be loaded. Its default export must be a list of { name, description, parameters, mock }.\n${why}`,
    );
  }
}

function withTimeout(mock: OfferedTool["run"], timeoutMs: number): OfferedTool["run"] {
  return async (input, context) => {
    const result = Promise.resolve(mock(input, context));
    if (await endsWithin(timeoutMs, result)) return result;
    throw new Error(`no result within ${timeoutMs} ms`);
  };
}
