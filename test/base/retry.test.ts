import { expect, test } from "vitest";
import { retry } from "../../src/base/retry.js";

const quick = { minTimeout: 0 };

test("the first result that needs no retry is given, or else the last", async () => {
  expect(await retry((made) => made, { ...quick, while: (made) => made < 20 })).toBe(20);
  expect(await retry((made) => made, { ...quick, retries: 2, while: () => true })).toBe(2);
});

test.each([new Error("broken"), new TypeError("fetch failed"), "cancel"])(
  "a throw of %s is passed on",
  async (thrown) => {
    const attempt = (made) => (made === 0 ? Promise.reject(thrown) : "retried");
    await expect(retry(attempt, { ...quick, while: () => false })).rejects.toBe(thrown);
  },
);

test.each([
  ["the policy's wait", { minTimeout: 3_600_000 }],
  ["a wait that was asked for", { ...quick, askedWaitMs: () => 3_600_000 }],
])("an abort ends %s, with its reason", async (_, policy) => {
  const controller = new AbortController();
  const attempt = () => setImmediate(() => controller.abort("cancel"));
  await expect(retry(attempt, { ...policy, signal: controller.signal, while: () => true })).rejects.toBe("cancel");
});

test("a final result is given even if the signal aborted while it was made", async () => {
  const controller = new AbortController();
  const attempt = () => controller.abort() ?? "paid for";
  expect(await retry(attempt, { signal: controller.signal, while: () => false })).toBe("paid for");
});

test("a wait that was asked for is not sat through when no retry is left", async () => {
  expect(await retry(() => "busy", { retries: 0, while: () => true, askedWaitMs: () => 3_600_000 })).toBe("busy");
});
