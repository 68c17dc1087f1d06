import * as z from "zod";
import { DEPTH_MAX, isTooDeep } from "../../base/values.js";
import { messageOf, ToolError } from "../errors.js";
import type { HandlerTask } from "../handler-call.js";
import type { World } from "../world.js";

export interface Tool<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  description: string;
  /** `processor` is a write at the processor: it takes an idempotency key, and the processor's faults. */
  access: "read" | "write" | "processor";
  input: Input;
  handler(input: z.output<Input>, world: World, by: HandlerTask): Result;
  /** For the timeline: what was asked, and what came of it. */
  asked?(input: z.output<Input>, world: World): string;
  told?(result: Result): string;
}

export function defineTool<Input extends z.ZodObject, Result>(tool: Tool<Input, Result>): Tool<Input, Result> {
  return tool;
}

export const noInput = z.object({});

export const idempotencyKey = z
  .string()
  .min(1)
  .max(255)
  .optional()
  .describe("The same on every retry of this step, and different for every other.");

export const minorUnits = z.int().positive().describe("In the currency's minor unit: 2999 is 29.99 in USD.");

/** Only what could have crossed a wire is kept, so a module meets the same limits as a service. */
export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch (error) {
    throw new ToolError(400, "invalid_input", `Give only values that JSON can hold. ${messageOf(error)}`);
  }
}

/** A copy that shares nothing with the agent. */
export function copy<Value>(value: Value): Value {
  const copied = JSON.parse(toJson(value));
  if (isTooDeep(copied)) throw new ToolError(400, "invalid_input", `Nest values at most ${DEPTH_MAX} levels deep.`);
  return copied;
}

/** A call with no key is a new one every time. */
export function addOnce<Value>(table: Map<unknown, Value>, key: string | undefined, value: Value): boolean {
  if (key !== undefined && table.has(key)) return false;
  table.set(key ?? Symbol(), value);
  return true;
}
