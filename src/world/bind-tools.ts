import * as z from "zod";
import { ToolError } from "./errors.js";
import type { HandlerCall } from "./handler-call.js";
import type { Switchboard } from "./switchboard.js";
import { type Tools, worldTools } from "./tools.js";
import type { World } from "./world.js";

interface Binding {
  by: HandlerCall;
  world: World;
  switchboard: Switchboard;
  onWrite: (() => void) | undefined;
}

const unbound = worldTools.map((tool) => {
  const { name, access } = tool;
  const input = z.compile(tool.input);
  function call(this: Binding, raw: unknown): Promise<unknown> {
    const { by, world, switchboard } = this;
    if (access !== "read") this.onWrite?.();
    const parsed = input.safeParse(raw ?? {});
    if (!parsed.success) {
      return switchboard.call(by, { name, access: "read" }, () => {
        throw new ToolError(400, "invalid_input", `${name} was given bad input. ${z.prettifyError(parsed.error)}`);
      });
    }
    const parameters = parsed.data;
    const made = { name, access, idempotencyKey: parameters.idempotencyKey as string | undefined, parameters, tool };
    return switchboard.call(by, made, () => tool.handler(parameters, world, by));
  }
  return { name, call };
});

/** Copied for each caller, so that every set of tools has one shape and is quick to fill. */
const noTools: Record<string, unknown> = { ...Object.fromEntries(worldTools.map(({ name }) => [name, undefined])) };

/** The world's tools for one caller. Each checks its input, and goes through the switchboard. */
export function toolsFor(binding: Binding): Tools {
  const tools = { ...noTools };
  for (const { name, call } of unbound) tools[name] = call.bind(binding);
  return tools as Tools;
}
