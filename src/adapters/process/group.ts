import { type ChildProcess, type SpawnOptions, spawn, spawnSync } from "node:child_process";

const windows = process.platform === "win32";

/** Starts a program so that neither it nor anything that it starts outlives `kill`, or this process. */
export function spawnGroup(command: string[], options: SpawnOptions): { child: ChildProcess; kill(): void } {
  const [program = "", ...args] = command;
  const child = spawn(program, args, { ...options, detached: !windows, windowsHide: true });
  const { pid } = child;
  if (pid === undefined) return { child, kill() {} };
  if (windows) return { child, kill: () => void spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]) };

  // No handler of ours runs on SIGKILL, and an agent that spins never sees its input close. This shell does.
  const guard = spawn("/bin/sh", ["-c", 'read -r _; kill -s KILL -- "-$0"', String(pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  // An image with no shell goes without the guard.
  guard.on("error", () => {});
  let killed = false;
  const kill = () => {
    // Once the group is gone, its id may be given to a stranger.
    if (killed) return;
    killed = true;
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // It had already gone.
    }
    guard.kill("SIGKILL");
  };
  return { child, kill };
}
