import type { Command } from "commander";
import type { Block } from "../../report/blocks.js";
import type { Wiring } from "../../runs/check-wiring.js";
import { interruption, type ProjectOptions, readConfig, wholeNumber, withConfig } from "../options.js";

const CASES = 20;
const PAID_CASES = 2;

export function register(program: Command): void {
  withConfig(program.command("check <agent>"))
    .description("try one agent on a few cases, and say what is wrong with its wiring")
    .option(
      "--cases <n>",
      `generated cases to try (default: ${CASES}, or ${PAID_CASES} if its calls are paid)`,
      wholeNumber(0, 10_000),
    )
    .option("--json", "print the result as JSON")
    .action(async (name: string, options: ProjectOptions & { cases?: number; json?: boolean }) => {
      const config = await readConfig(options);
      const { chooseAgent } = await import("../../runs/choose-agent.js");
      const { checkWiring } = await import("../../runs/check-wiring.js");
      const { spec, comparison } = chooseAgent(config, name);
      const cases = options.cases ?? (spec.paid ? PAID_CASES : CASES);
      const wiring = await checkWiring(spec, { ...comparison, cases, signal: interruption() });
      process.stdout.write(options.json ? `${JSON.stringify(wiring, null, 2)}\n` : await render(wiring));
      process.exitCode = wiring.ok ? 0 : 1;
    });
}

async function render({ agent, ok, example, checks }: Wiring): Promise<string> {
  const { describeCase } = await import("../../report/case-wording.js");
  const { renderBlocks } = await import("../../report/terminal.js");
  const blocks: Block[] = [
    { kind: "heading", text: "Example" },
    { kind: "text", text: describeCase(example.case) },
  ];
  if (example.observation.outcome === "answered" && example.observation.entries.length > 0) {
    const rows = example.observation.entries.map(({ account, debit, credit }) => ({
      cells: [account, `${debit || ""}`, `${credit || ""}`],
    }));
    blocks.push({ kind: "table", header: ["As posted", "Debit", "Credit"], rows, numbersFrom: 1 });
  }
  const passed = checks.filter(({ remarks }) => remarks.length === 0).map(({ title }) => title);
  if (passed.length > 0) blocks.push({ kind: "list", title: "Passed", items: passed, tone: "good" });
  for (const { title, remarks, case: subject } of checks) {
    if (remarks.length === 0) continue;
    const failed = remarks.some(({ level }) => level === "problem");
    const items = [...remarks.map(({ text }) => text), ...(subject ? [`The case: ${describeCase(subject)}`] : [])];
    blocks.push({
      kind: "list",
      title: `${failed ? "Failed" : "Note"}: ${title}`,
      items,
      tone: failed ? "bad" : "warning",
    });
    const printed = remarks.flatMap(({ stderr }) => stderr?.split("\n") ?? []).slice(-12);
    if (printed.length > 0) blocks.push({ kind: "list", title: "It printed", items: printed, tone: "quiet" });
  }
  blocks.push({
    kind: "heading",
    text: `Agent "${agent}" is ${ok ? "" : "not "}ready to be compared.`,
    tone: ok ? "good" : "bad",
  });
  return renderBlocks(blocks, { color: process.stdout.hasColors?.(), width: process.stdout.columns });
}
