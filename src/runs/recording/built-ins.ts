const NAMES = "Array BigInt Date Intl JSON Map Math Number Object RegExp Set String".split(" ");

type Holder = Record<string, unknown>;

/**
 * In a worker, cases are made and judged beside the agent's code, and with the same built-ins. This notes them as they
 * are now, and returns a check that none has been replaced.
 */
export function watchBuiltIns(): () => boolean {
  const globals = globalThis as Holder;
  const noted = NAMES.map((name): [Holder, string, unknown] => [globals, name, globals[name]]);
  const holders = NAMES.flatMap((name) => [globals[name], (globals[name] as Holder).prototype ?? {}]);
  for (const holder of holders as Holder[]) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      if (typeof value === "function") noted.push([holder, name, value]);
    }
  }
  return () => noted.every(([holder, name, value]) => holder[name] === value);
}
