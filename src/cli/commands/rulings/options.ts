import { type Command, InvalidArgumentError } from "commander";
import { DAY_SECONDS } from "../../../billing/calendar.js";
import { withJson } from "../../json-output.js";
import { withProject } from "../../options.js";
import type { OutputOptions } from "../../output.js";

export interface LogOptions extends OutputOptions {
  policy?: string;
}

export interface RulingOptions extends LogOptions {
  reason?: string;
  author?: string;
  comparison?: string;
  supersedes?: string[];
  run?: string;
  preview?: boolean;
  propose?: boolean;
}

export function withLog(command: Command): Command {
  return withJson(withProject(command)).option(
    "--policy <file>",
    "the policy file to keep in step (default: the configuration's policyFile)",
  );
}

export const withAuthor = (command: Command) =>
  command.option("--author <name>", "who rules (default: LEDGERDIFF_AUTHOR, or your user name)");

/** Adds what every command that makes a ruling takes. */
export function withRuling(command: Command): Command {
  withAuthor(command.option("--reason <text>", "why: kept with the ruling, and required"))
    .option("--comparison <name>", "cover only this comparison (default: all of them)")
    .option("--supersedes <ruling...>", "the rulings that this one replaces")
    .option("--run <run>", "take the finding as that run's branch has it")
    .option("--preview", "show what it would settle and break on stored observations, and save nothing")
    .option("--propose", "let it wait for someone else's approval");
  return withLog(command);
}

/** Turns "30d" into a date. A date is checked when the ruling is made. */
export function expiry(text: string): string {
  const days = /^(\d{1,4})d$/.exec(text)?.[1];
  return days ? new Date(Date.now() + Number(days) * DAY_SECONDS * 1000).toISOString().slice(0, 10) : text;
}

/** 0.5% or 0.005. */
export function share(text: string): number {
  const [, digits, percent] = /^(\d*\.?\d+)(%?)$/.exec(text) ?? [];
  const value = Number(percent ? `${digits}e-2` : digits);
  if (value >= 0 && value <= 1) return value;
  throw new InvalidArgumentError("Give a share from 0 to 1, or a percentage such as 0.5%.");
}
