import { type Command, Option } from "commander";
import { suggest } from "../../base/suggest.js";
import { UsageError } from "../../base/usage-error.js";
import { type FindingStatus, findingStatuses } from "../../checks/finding.js";
import { printJson, withJson } from "../json-output.js";
import { usingExistingStore, withProject } from "../options.js";
import { type OutputOptions, print, projectFlags, screen } from "../output.js";

interface FindingsOptions extends OutputOptions {
  comparison?: string;
  status?: FindingStatus[];
}

export function register(program: Command): void {
  const command = program
    .command("findings")
    .description("list the findings of the main branch, or show one in full")
    .argument("[finding]", "a finding's id");
  withJson(withProject(command))
    .option("--comparison <name>", "only this comparison's")
    .addOption(new Option("--status <status...>", "only those in these states").choices(findingStatuses))
    .action((id: string | undefined, options: FindingsOptions) => (id ? show(id, options) : list(options)));
}

async function show(id: string, options: FindingsOptions): Promise<void> {
  const { requireFinding } = await import("../../store/findings.js");
  const { finding, status } = await usingExistingStore(options, (store) => requireFinding(store, id));
  if (options.json) return printJson({ ...finding, status });
  const { renderFinding } = await import("../../report/terminal.js");
  process.stdout.write(renderFinding({ ...finding, status }, screen(options)));
}

async function list(options: FindingsOptions): Promise<void> {
  const { listFindings } = await import("../../store/findings.js");
  const { formatCount, kindNames } = await import("../../report/wording.js");
  const { comparison } = options;
  const rows = await usingExistingStore(options, async (store) => {
    const found = listFindings(store, comparison);
    if (comparison === undefined || found.length > 0) return found;
    const known = (await import("../../store/runs.js")).comparisonsRun(store);
    if (known.includes(comparison)) return found;
    throw new UsageError(`This database has no run of the comparison "${comparison}". ${suggest(comparison, known)}`);
  });
  const findings = rows
    .filter(({ status }) => options.status?.includes(status) ?? true)
    .map(({ finding, status }) => ({ ...finding, status }));
  const header = ["Id", "Comparison", "Status", "Finding", "Cases"];
  const lines = findings.map(({ id, comparison, status, kind, title, cases }) => ({
    cells: [id, comparison, status, `${kindNames[kind]}: ${title}`, formatCount(cases)],
  }));
  const command = `ledgerdiff findings ID${projectFlags(options)}`;
  await print(options, findings, () =>
    findings.length === 0
      ? [{ kind: "text", text: "No findings." }]
      : [
          { kind: "table", header, rows: lines, numbersFrom: 4 },
          { kind: "commands", commands: [{ purpose: "Show one", command }] },
        ],
  );
}
