import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { UsageError } from "../../src/base/usage-error.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";
import { folderWith } from "../support/cli.js";

/** A command whose `body` runs for each line, with `id`, `request` and the right `entries` in scope. */
function commandOf(body, { before = "", ...changes } = {}) {
  const source = `${before}
    require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
      const { id, request } = JSON.parse(line);
      const entries = [{ account: "unused_time_credit", debit: request.plan.unitAmount / 3 }];
      const reply = (fields = { entries }) => console.log(JSON.stringify({ id, ...fields }));
      ${body}
    });`;
  const directory = folderWith({ "agent.cjs": source });
  return aSpec(
    { kind: "command", command: [process.execPath, "agent.cjs"], env: { SHARE: "3" } },
    { directory, ...changes },
  );
}

const results = async (spec, calls = [aCall("a", 300), aCall("b", 600)]) =>
  (await (await opened(spec)).run(calls)).map(resultOf);

test.each([
  ["echoes what it is asked", "console.log(line); reply()"],
  ["ends its lines as Windows does", 'process.stdout.write(JSON.stringify({ id: String(id), entries }) + "\\r\\n")'],
  ["logs an object as its id", "console.log(JSON.stringify({ id: { toString: 1 } })); reply()"],
  ["answers twice", "reply(); reply({ entries: [] })"],
  ["exits after each answer", "reply(); process.exit(0)"],
  ["reads its environment", "entries[0].debit = request.plan.unitAmount / process.env.SHARE; reply()"],
])("a command that %s is understood", async (_, body) => {
  expect(await results(commandOf(body))).toEqual([100, 200]);
});

test("a slow start does not count against a call's timeout", async () => {
  const before = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700);";
  expect(await results(commandOf("reply()", { before, timeoutMs: 200 }))).toEqual([100, 200]);
});

test("a crash on the very first case is a fault, not wrong wiring", async () => {
  expect(await results(commandOf('if (request.customer.id === "a") process.exit(1); reply()'))).toEqual(["crash", 200]);
});

test("an error reply keeps what was printed with it", async () => {
  const agent = await opened(commandOf('console.error("Traceback: line 9"); reply({ error: { message: "boom" } })'));
  expect(await agent.run([aCall()])).toEqual([
    { outcome: "fault", fault: "crash", message: "boom", stderr: "Traceback: line 9" },
  ]);
});

test.each(['"entries": [{"debit": NaN}]', '"credit": NaN'])(
  "Python's bare %s is a fault of that reply alone",
  async (answer) => {
    const agent = await opened(commandOf(`id === 1 ? console.log('{"id": 1, ${answer}}') : reply()`));
    const [bad, good] = await agent.run([aCall(), aCall()]);
    expect(bad.message).toContain("not JSON, which has no NaN");
    expect(resultOf(good)).toBe(3000);
  },
);

test("a loop that prints still times out, and only the start of its output is passed on", async () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const body = 'while (request.customer.id === "b") console.log("again\\n".repeat(1000)); reply()';
  expect(await results(commandOf(body, { timeoutMs: 300 }))).toEqual([100, "timeout"]);
  expect(write.mock.calls.reduce((sum, [text]) => sum + text.length, 0)).toBeLessThan(2 ** 21);
});

test("a command that hangs, and can't run beside a copy of itself, is blamed for no other call", async () => {
  const before = `const fs = require("fs");
    const isAlive = (pid) => { try { return process.kill(Number(pid), 0); } catch {} };
    if (fs.readdirSync(".").some((name) => Number(name) && isAlive(name))) process.exit(1);
    fs.writeFileSync(String(process.pid), "");`;
  const spec = commandOf('while (request.customer.id === "b"); reply()', { before, timeoutMs: 300 });
  expect(
    await results(
      spec,
      [..."abaaba"].map((id) => aCall(id)),
    ),
  ).toEqual([3000, "timeout", 3000, 3000, "timeout", 3000]);
});

test("a line that never ends is cut off", async () => {
  const body = 'request.customer.id === "a" ? process.stdout.write("x".repeat(17 * 2 ** 20)) : id > 1 || reply()';
  expect(await results(commandOf(body))).toEqual(["reply", 200]);
});

test.each([
  ["leaves out the id", "console.log(JSON.stringify({ entries }))"],
  ["spreads a reply over lines", "console.log(JSON.stringify({ id, entries }, null, 2))"],
  ["leaves the id out of its amounts", "console.log(JSON.stringify({ credit: 100 }))"],
  ["prints its amounts as Python does", `console.log("{'id': 1, 'net': -100}")`],
])("a command that %s is shown what it printed", async (_, body) => {
  await expect(results(commandOf(body, { timeoutMs: 200 }))).rejects.toThrow(
    /printed .*(entries|credit|net).* which is not a reply/s,
  );
});

test.each([
  [["no-such-billing-agent"], "There is no no-such-billing-agent on PATH."],
  [["python3 switch.py"], '["python3","switch.py"]'],
  [["./plain.txt"], "is not executable"],
  [[process.execPath, "missing.js"], /ended before it was asked anything.*Cannot find module/s],
])("the command %j is refused as wrong wiring", async (command, message) => {
  const running = results(aSpec({ kind: "command", command }, { directory: folderWith({ "plain.txt": "" }) }));
  await expect(running).rejects.toThrow(UsageError);
  await expect(running).rejects.toThrow(message);
});

/** Starts a process of its own, writes down both ids, and spins. */
const withChild = () =>
  commandOf(
    `
    const child = require("child_process").spawn(process.execPath, ["-e", "setTimeout(() => {}, 600000)"], { stdio: "inherit" });
    require("fs").writeFileSync("ids.new", JSON.stringify([process.pid, child.pid]));
    require("fs").renameSync("ids.new", "ids");
    for (;;);`,
    { timeoutMs: 600_000 },
  );

async function stillRunning(directory) {
  const path = join(directory, "ids");
  await expect.poll(() => existsSync(path), { timeout: 30_000 }).toBe(true);
  const ids = JSON.parse(readFileSync(path, "utf8"));
  // A process that has ended still takes signals until it is reaped, so ask for its state.
  const state = (id) =>
    existsSync("/proc/self")
      ? existsSync(`/proc/${id}`) && readFileSync(`/proc/${id}/stat`, "utf8").split(") ")[1]
      : spawnSync("ps", ["-o", "stat=", "-p", id], { encoding: "utf8" }).stdout;
  return () => ids.filter((id) => /^[^Z]/.test(state(id) || "")).length;
}

test("closing leaves neither the command nor its children behind", async () => {
  const spec = withChild();
  const agent = await opened(spec);
  agent.run([aCall()]).catch(() => {});
  const count = await stillRunning(spec.directory);
  expect(count()).toBe(2);
  await agent.close();
  await expect.poll(count, { timeout: 10_000 }).toBe(0);
});

test("a spinning command and its children end when ledgerdiff is killed outright", async () => {
  const spec = withChild();
  const script = `
    import { openAgent } from "${new URL("../../build/runs/calling/open-agent.js", import.meta.url)}";
    const agent = await openAgent(${JSON.stringify(spec)}, { signal: new AbortController().signal });
    await agent.run([${JSON.stringify(aCall())}]);`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
  onTestFinished(() => void parent.kill());
  const count = await stillRunning(spec.directory);
  expect(count()).toBe(2);
  parent.kill("SIGKILL");
  await expect.poll(count, { timeout: 10_000 }).toBe(0);
});
