import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replyReaderFor } from "../../src/adapters/reply.js";
import { requestFor } from "../../src/cases/request.js";
import { resolveConfig } from "../../src/config/load.js";
import { recordAgent } from "../../src/runs/one-off/record-agent.js";
import { aSpec, opened } from "../support/agents.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";
import { aLife, itsInvoices } from "../support/lives.js";
import { connections } from "./fixtures/connections.js";

const role = "subscription";
const callOn = (life) => ({ request: requestFor(role, life), attemptId: life.id, trial: 0 });
const stored = itsInvoices.map(({ at, ...amounts }) => ({ at, entries: [], amounts }));
const read = replyReaderFor(requestFor(role, aLife()));
const at = "2026-02-10T00:00:00Z";

test.each(Object.keys(connections))("a %s agent's invoices, refusals and mistakes are read", async (kind) => {
  const agent = await opened(aSpec(await connections[kind]("life.mjs"), { role }));
  const replies = [
    { invoices: itsInvoices, refused: [3] },
    { credit: 1 },
    { error: { kind: "unsupported", message: "No" } },
  ];
  expect(await agent.run(replies.map((metadata) => callOn(aLife({ metadata }))))).toMatchObject([
    { outcome: "answered", entries: [], invoices: stored, refused: [3] },
    { fault: "reply", message: expect.stringContaining("That answers one step") },
    { outcome: "unsupported" },
  ]);
});

test("a preset bills a life, and its recording answers that life and no other", async () => {
  const folder = folderWith({ "lives.jsonl": aLife() });
  const config = resolveConfig({ agents: { old: { role, preset: "stripe" } } }, folder);
  const request = { out: join(folder, "old.jsonl"), casesFile: join(folder, "lives.jsonl") };
  await recordAgent(config, "old", request, new AbortController().signal);
  const agent = await opened(aSpec({ kind: "recording", path: request.out }, { role }));
  expect(await agent.run([callOn(aLife()), callOn(aLife({ until: "2026-04-02T00:00:00Z" }))])).toEqual([
    { outcome: "answered", entries: [], invoices: stored },
    { outcome: "unsupported", message: expect.any(String) },
  ]);
});

describe("a reply to a life", () => {
  test("may be a bare list, with each invoice in its own form", () => {
    const entries = [{ account: "cash", debit: 5, credit: 0 }];
    expect(
      read([
        { at, charge: 9000n, number: 7 },
        { at, net: -3 },
        { at, entries },
        { at, credit: 0, id: 4 },
      ]),
    ).toEqual({
      outcome: "answered",
      entries: [],
      invoices: [
        { at, entries: [], amounts: { credit: 0, charge: 9000 } },
        { at, entries: [], amounts: { net: -3 } },
        { at, entries },
        { at, entries: [], amounts: { credit: 0, charge: 0 } },
      ],
    });
  });

  test.each(["2026-02-10T00:00:00.999Z", "2026-02-09T19:00:00-05:00", "2026-02-10 01:00:00.000001+0100", new Date(at)])(
    "dates %s to the second, in UTC",
    (given) => expect(read([{ at: given, net: 1 }]).invoices[0].at).toBe(at),
  );

  test("has its refusals put in order, and its usage kept", () => {
    expect(read({ invoices: [], refused: [3, 1, 3], usage: { costUsd: 1 } })).toMatchObject({
      refused: [1, 3],
      usage: { costUsd: 1 },
    });
    expect(read({ invoices: [], refused: [] })).toEqual({ outcome: "answered", entries: [], invoices: [] });
  });

  test.each([
    [undefined, 'The reply is undefined. Answer with "invoices"'],
    [{}, 'The reply has no "invoices": {}'],
    [{ invoices: null }, '"invoices" is null. It must be a list'],
    [{ entries: [] }, "That answers one step"],
    [{ invoices: [], net: 5 }, 'amounts or entries beside "invoices"'],
    [[{ account: "cash", debit: 5 }], "That is an entry: put it in { at, entries }"],
    [[{ date: at, charge: 5 }], 'invoices[0] has no "at"'],
    [[null], "invoices[0] is null"],
    [
      [{ at: "2026-02-10", charge: 5 }],
      "invoices[0].at is '2026-02-10'. That is another instant in each zone. Add the time",
    ],
    [[{ at: "2026-02-10T00:00:00", charge: 5 }], 'Add "Z" or an offset'],
    [[{ at: "2026-02-30T00:00:00Z", charge: 5 }], "Write a real instant"],
    [[{ at: new Date(Number.NaN), charge: 5 }], "is Invalid Date. Write a real instant"],
    [[{ at: 1770681600, charge: 5 }], "is 1770681600. A number may count seconds or milliseconds"],
    [[{ at: new Date(1770681600), charge: 5 }], "were seconds taken for milliseconds?"],
    [[{ at }], "invoices[0] has no amounts"],
    [[{ at, chrage: 5 }], '"chrage" is not read'],
    [[{ at, credit: 3, chrage: 5 }], 'invoices[0]: The invoice has "chrage" but no "charge"'],
    [[{ at, credit: 0, fee: 5 }], 'would be empty, but has "fee"'],
    [[{ at, entries: [], total: "5.00" }], 'would be empty, but has "total"'],
    [[{ at, entries: [], net: 5 }], 'has both "entries" and amounts'],
    [[{ at, entries: [{ account: "cash", amount: 5 }] }], 'invoices[0]: entries[0] has "amount"'],
    [[{ at, charge: Number.NaN }], "has a charge of NaN"],
    [{ invoices: [], refused: [0] }, '"refused" has 0, the step that subscribes'],
    [
      { invoices: [], refused: [4] },
      '"refused" has 4, which is not the index of a step. They count from 0, and the last is 3.',
    ],
    [{ invoices: [], refused: ["1"] }, `"refused" has '1'`],
    [{ invoices: [], refused: true }, '"refused" is true'],
    [{ invoices: [], refuses: [1] }, 'Name it "refused"'],
    [Array(10_001).fill({ at, net: 1 }), "10001 invoices; the limit is 10000"],
    [Array(101).fill({ at, entries: Array(100).fill({ account: "cash" }) }), "over 10000 entries in all"],
  ])("is refused with the value and the way out (%#)", (reply, message) => {
    expect(read(reply)).toEqual({ outcome: "fault", fault: "reply", message: expect.stringContaining(message) });
  });
});

test.each([[{ invoices: itsInvoices }], [itsInvoices]])(
  "invoices for one step point to the other role (%#)",
  (reply) => {
    expect(replyReaderFor(requestFor("proration", aCase()))(reply).message).toContain('the role is "subscription"');
  },
);
