import { expect, test } from "vitest";
import { readReply } from "../../src/adapters/reply.js";

const cash = (fields) => [{ account: "cash", ...fields }];
const cycle = {};
cycle.self = cycle;

test.each([
  [undefined, "The reply is undefined."],
  [3000, "The reply is 3000."],
  [{ lines: [] }, 'The reply has no "entries": { lines: [] }.'],
  [{ error: { kind: "retry", message: "later" } }, `The error's kind is 'retry'.`],
  [[null], "entries[0] is null."],
  [[{ debit: 5 }], 'entries[0] has no "account" name'],
  [cash({ amount: 3000, side: "debit" }), 'has "amount" but neither "debit" nor "credit"'],
  [cash({ debit: Number.POSITIVE_INFINITY }), "has a debit of Infinity on cash."],
  [cash({ credit: null }), "JSON writes NaN and Infinity as null"],
  [cash({ credit: 2n ** 60n }), "Amounts stop at 9007199254740991."],
  [cash({ credit: { cents: 5 } }), "has a credit of { cents: 5 } on cash."],
  [cash({ credit: 5, memo: cycle }), `has a field "memo" that can't be written as JSON.`],
  [Array(10_001).fill({ account: "cash" }), "10001 entries; the limit is 10000"],
])("a reply that is no ledger is told what is wrong: %#", (reply, message) => {
  expect(readReply(reply)).toEqual({ outcome: "fault", fault: "reply", message: expect.stringContaining(message) });
});

test("entries are kept as they would read after being stored", () => {
  const meta = { invoice: 7n };
  const { entries } = readReply([{ account: 4000, debit: 3000n, credit: -0, at: new Date(0), meta, gone: undefined }]);
  meta.invoice = 8n;
  expect(entries).toStrictEqual([
    { account: "4000", debit: 3000, credit: 0, at: "1970-01-01T00:00:00.000Z", meta: { invoice: "7" } },
  ]);
});

test("usage and messages are read as a model provider writes them", () => {
  const call = { id: "1", function: { name: "post_entries", arguments: { entries: [] } } };
  const reply = {
    error: "gave up",
    usage: { prompt_tokens: 10, completion_tokens: 2, costUsd: "free" },
    transcript: ["thinking", { role: "assistant", content: null, tool_calls: [call] }],
  };
  expect(readReply(reply)).toEqual({
    outcome: "fault",
    fault: "crash",
    message: "gave up",
    usage: { inputTokens: 10, outputTokens: 2 },
    transcript: [
      { role: "agent", content: "thinking" },
      { role: "assistant", toolCalls: [{ name: "post_entries", arguments: '{"entries":[]}' }] },
    ],
  });
});
