import { describe, expect, test } from "vitest";
import { scheduleAt } from "../../src/world/schedule.js";
import { aCall, aSpec, opened, resultOf } from "../support/agents.js";
import { connections } from "./fixtures/connections.js";

const ways = {
  ...connections,
  async "url with a webhook route"(file) {
    const connection = await connections.url(file);
    return { ...connection, webhookUrl: `${connection.url}/webhooks` };
  },
};

async function mover(way, options = {}, changes = {}) {
  return opened(
    aSpec({ ...(await ways[way]("mover.mjs")), options, hooks: ["webhook"] }, { stateful: true, ...changes }),
  );
}

const under = (...faults) => ({ ...aCall(), attemptId: crypto.randomUUID(), schedule: { faults } });
const lostReply = { kind: "processor", mode: "timeout", at: 1 };
const refunds = ({ trace }) => trace.state.movements.map(({ amount }) => amount);

describe.each(Object.keys(ways))("a stateful agent reached as a %s", (way) => {
  test("refunds once when a reply is lost, and twice if it retries with a fresh key", async () => {
    const [careful] = await (await mover(way)).run([under(lostReply)]);
    const [careless] = await (await mover(way, { flaw: "fresh-key" })).run([under(lostReply)]);
    expect([resultOf(careful), refunds(careful), refunds(careless)]).toEqual([3000, [3000], [3000, 3000]]);
    expect(careful.usage).toEqual({ requests: 2 });
  });

  test("gets webhooks with their signatures intact", async () => {
    const [{ trace }] = await (await mover(way)).run([under({ kind: "signature", mode: "forged", at: 1 })]);
    expect(trace.deliveries).toMatchObject([{ as: "forged", status: 400 }]);
    expect([trace.before.access, trace.state.access]).toEqual(["basic", null]);
  });
});

describe.each(Object.keys(connections))("a stateful %s agent", (kind) => {
  test("starts clean when a call is made again, and a hang does not touch the call beside it", async () => {
    const agent = await mover(kind, {}, { timeoutMs: 1000 });
    const retried = [...(await agent.run([aCall("blip")])), ...(await agent.run([aCall("blip")]))];
    expect(retried.map(resultOf)).toEqual(["unavailable", 3000]);
    if (kind !== "command") return;
    const [hung, beside] = await agent.run([aCall("never"), under(lostReply)]);
    expect([resultOf(hung), refunds(beside)]).toEqual(["timeout", [3000]]);
  });

  test("with its own books is given one call at a time", async () => {
    const agent = await opened(
      aSpec({ ...(await connections[kind]("books.mjs")), hooks: ["setup", "observe"] }, { stateful: true }),
    );
    expect((await agent.run([aCall("a", 300), aCall("b", 600), aCall("c", 900)])).map(resultOf)).toEqual([
      100, 200, 300,
    ]);
  });
});

test("the same faults leave the same trace in a module, a command and a server", async () => {
  const calls = Array.from({ length: 12 }, (_, index) => under(...scheduleAt(1, index * 7).faults));
  // Only a module can be restarted.
  const traces = async (kind) =>
    (await (await mover(kind, {}, { world: { without: ["restart"] } })).run(calls)).map(({ trace }) => trace);
  const inModule = await traces("module");
  expect(inModule.flatMap(({ fired }) => fired).length).toBeGreaterThan(3);
  expect(await traces("command")).toEqual(inModule);
  expect(await traces("url")).toEqual(inModule);
});

test("an agent that only asks for the tools meets no faults", async () => {
  const [observation] = await (await mover("command", {}, { stateful: false, tools: true })).run([under(lostReply)]);
  expect([resultOf(observation), observation.trace.fired]).toEqual([3000, []]);
});
