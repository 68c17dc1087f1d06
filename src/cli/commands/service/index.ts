import type { Command } from "commander";
import * as merge from "./merge.js";
import * as resume from "./resume.js";
import * as serve from "./serve.js";
import * as token from "./token.js";
import * as trigger from "./trigger.js";
import * as upkeep from "./upkeep.js";

export function register(program: Command): void {
  for (const command of [resume, merge, serve, trigger, token, upkeep]) command.register(program);
}
