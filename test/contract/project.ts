import { folderWith, ledgerdiff } from "../support/cli.js";

const imports = `import { agent, floatShare } from "${new URL("billing.mjs", import.meta.url)}";\n`;

/** A cancellation and a proration agent, each given as an expression, as modules or as functions in the configuration. */
export function project(cancel, change, { inProcess = false, timeoutMs = 10_000, files = {} } = {}) {
  const reach = (name) => (inProcess ? `function: (await import("./${name}.mjs")).default` : `module: "./${name}.mjs"`);
  return folderWith({
    "cancel.mjs": `${imports}export default ${cancel};`,
    "switch.mjs": `${imports}export default ${change};`,
    "ledgerdiff.config.mjs": `export default { agents: {
      cancel: { role: "cancellation", timeoutMs: ${timeoutMs}, ${reach("cancel")} },
      switch: { role: "proration", timeoutMs: ${timeoutMs}, ${reach("switch")} },
    } };`,
    ...files,
  });
}

/** The exit code, the totals and the findings of one run, without what changes from run to run. */
export const run = (folder, cases, ...more) => outcome(folder, "run", "--seed", "7", "--cases", String(cases), ...more);

export async function outcome(folder, ...command) {
  const { code, json, stderr } = await ledgerdiff(folder, ...command, "--json");
  if (!json) throw new Error(stderr);
  const findings = json.findings.map(({ id, kind, dimension, property, agent, answers, cases, firstCase, stake }) => ({
    id,
    cause: [kind, dimension ?? property, agent].filter(Boolean).join(" "),
    answers,
    cases,
    firstCase,
    stake,
  }));
  return { code, totals: json.totals, properties: json.properties, findings };
}

export const causes = ({ findings }) => findings.map((finding) => finding.cause).sort();
