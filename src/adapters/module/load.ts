import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { UsageError } from "../../base/usage-error.js";
import { isRecord, show } from "../../base/values.js";
import { packagePath } from "../../package-path.js";

const library = packagePath("dist/index.js");

type Handler = (first: unknown, context: unknown) => unknown;

/** A module's exports, or a function with the others as its properties. */
export interface AgentModule {
  default: Handler;
  onWebhook?: Handler;
  setup?: Handler;
  observe?: Handler;
  teardown?: Handler;
}

export async function loadModule(name: string, path: string): Promise<AgentModule> {
  if (!existsSync(path)) {
    throw new UsageError(`Agent "${name}": there is no file ${path}. "module" is relative to the configuration file.`);
  }
  const exported = await importFile(path).catch((error: unknown) => {
    throw new UsageError(
      `Agent "${name}": ${path} could not be loaded. ${error instanceof Error ? error : show(error)}`,
    );
  });
  // CommonJS, and what compilers make of `export default` in it, arrive one level down.
  const module = isRecord(exported.default) ? { ...exported, ...exported.default } : exported;
  if (typeof module.default === "function") return { ...module.default, ...module, default: module.default as Handler };
  const functions = Object.keys(module).filter((key) => typeof module[key] === "function");
  const fix = functions.length
    ? `It exports ${functions.join(", ")}: add "export default ${functions[0]}".`
    : 'Write "export default function (request) { … }".';
  throw new UsageError(`Agent "${name}": the default export of ${path} is not a function. ${fix}`);
}

/** Native for JavaScript; TypeScript is compiled on the way in. */
export async function importFile(path: string): Promise<Record<string, unknown>> {
  if (!/\.[cm]?tsx?$/.test(path)) return import(pathToFileURL(path).href);
  const { createJiti } = await import("jiti");
  // Its interop wraps every module in a proxy, which each call between the agent's own files would pay for.
  return createJiti(path, { interopDefault: false, tsconfigPaths: true, alias: { ledgerdiff: library } }).import(path);
}
