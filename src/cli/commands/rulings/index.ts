import { type Command, Option } from "commander";
import { withProject } from "../../options.js";
import { wholeNumber } from "../../parsers.js";
import { expiry, share, withAuthor, withLog, withRuling } from "./options.js";

const make = () => import("./make.js");
const log = () => import("./log.js");

function withAnswer(command: Command): Command {
  const byRole = ["cancellation", "proration"];
  return command
    .addOption(
      new Option(
        "--value <value>",
        'the right answer, for both roles; for a shared finding, "intended" or "wrong"',
      ).conflicts(["agent", ...byRole]),
    )
    .addOption(new Option("--agent <name>", "the agent whose answer is right").conflicts(byRole))
    .option("--cancellation <value>", "the right answer for cancellations")
    .option("--proration <value>", "the right answer for plan changes");
}

function withLimits(command: Command): Command {
  return command
    .option("--rate <share>", "the largest share of cases, such as 0.5% (default: from the last run)", share)
    .option("--amount <n>", "the largest gap on one case, in minor units", wholeNumber(0))
    .option("--share <share>", "the largest gap on one case, as a share of the plan's price", share);
}

export function register(program: Command): void {
  const rule = program
    .command("rule")
    .alias("decide")
    .description("answer a question; every later run holds each agent to the answer")
    .argument("<question>", "a finding's id, or a dimension such as rounding");
  withRuling(withLimits(withAnswer(rule))).action(async (target, options) => (await make()).decide(target, options));

  const supersede = program.command("supersede <ruling>").description("replace an answer with another");
  withRuling(withAnswer(supersede)).action(async (id, options) => (await make()).supersede(id, options));

  const accept = program
    .command("accept <finding>")
    .description("tolerate one finding until a date, while it grows no larger")
    .requiredOption("--until <date>", "the last day, as YYYY-MM-DD, or a number of days, such as 30d", expiry);
  withRuling(withLimits(accept)).action(async (id, options) => (await make()).accept(id, options));

  const pin = program
    .command("pin")
    .description("add a case and its right answer to what every run replays first")
    .argument("[finding]", "pin this finding's example")
    .option("--agent <name>", "with a finding: the agent whose answer is right")
    .option(
      "--charge <n>",
      "with a cancellation agent: the right charge, in minor units (default: the policy's)",
      wholeNumber(0),
    )
    .addOption(
      new Option(
        "--file <file>",
        'an incident, as JSON: {"case": …, "expected": {ROLE: amounts, entries or invoices}}',
      ).conflicts("agent"),
    );
  withRuling(pin).action(async (id, options) => (await make()).pin(id, options));

  const withdraw = program.command("withdraw <ruling>").description("retire a ruling; the log keeps both");
  withRuling(withdraw).action(async (id, options) => (await make()).withdraw(id, options));

  const approve = program.command("approve <ruling>").description("let a proposed ruling count");
  withLog(withAuthor(approve.option("--reject", "turn it down instead"))).action(async (id, options) =>
    (await log()).review(id, options),
  );

  const list = program.command("rulings").description("list the rulings that stand or wait for approval");
  withLog(list.option("--all", "also those that were superseded or rejected")).action(async (options) =>
    (await log()).list(options),
  );

  const policy = program.command("policy").description("move rulings between the database and a policy file");
  withProject(policy.command("export [file]"))
    .description("add the stored rulings to a policy file, or print them")
    .action(async (file, options) => (await log()).exportPolicy(file, options));
  withProject(policy.command("import <file>"))
    .description("add a policy file's rulings to the database")
    .action(async (file, options) => (await log()).importPolicy(file, options));
  withLog(policy.command("move <from> <to>"))
    .description("carry a comparison's rulings over to its new name")
    .action(async (from, to, options) => (await log()).move(from, to, options));
}
