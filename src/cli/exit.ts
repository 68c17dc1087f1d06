export const exitCodes = { pass: 0, fail: 1, usage: 2, inconclusive: 3 } as const;
export const signalExitCodes = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
export type SignalName = keyof typeof signalExitCodes;

/** npm and npx pass on a Ctrl-C that the terminal has already sent to the whole group. */
const ECHO_MS = 1000;

/** Ends the command with this code, once everything above it has cleaned up. */
export class Exit extends Error {
  constructor(
    readonly code: number,
    message = "",
  ) {
    super(message);
  }
}

/**
 * Aborted by SIGINT, SIGTERM or SIGHUP, with an `Exit` as its reason, so that a command can stop its agents and keep
 * its work. A second one ends the process at once.
 */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const [name, code] of Object.entries(signalExitCodes)) {
    process.on(name, () => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(code);
      controller.abort(new Exit(code));
    });
  }
  return controller.signal;
}
