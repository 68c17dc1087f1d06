import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createPersistence } from "../../../src/adapters/openai/persist.js";
import { Throttle } from "../../../src/adapters/openai/throttle.js";
import { queueOf } from "../../../src/base/queues.js";
import { saying } from "./provider.js";

const TIMEOUT_MS = 120_000;
beforeEach(() => void vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** 200 calls of three requests, 64 at a time, on a fake clock. The server has `slots`, and queues the rest. */
async function simulate(slots, msFor, isProxied = false) {
  const { signal } = new AbortController();
  const throttle = new Throttle(signal);
  const persist = createPersistence("local", throttle, TIMEOUT_MS / (isProxied ? 4 : 1), signal);
  const [server, callers] = [queueOf(slots), queueOf(64)];
  const seen = { requests: 0, busiest: 0, longestRequestMs: 0, longestCallMs: 0 };
  async function send() {
    const [sentMs, ms] = [Date.now(), msFor(seen.requests++)];
    await server(() => {
      seen.busiest = Math.max(seen.busiest, server.activeCount);
      return wait(ms);
    });
    const latencyMs = Date.now() - sentMs;
    seen.longestRequestMs = Math.max(seen.longestRequestMs, latencyMs);
    return { status: 200, ...saying("Done."), latencyMs };
  }
  async function call() {
    const startedMs = Date.now();
    for (let turn = 0; turn < 3; turn++) await persist(send, "chat");
    seen.longestCallMs = Math.max(seen.longestCallMs, Date.now() - startedMs);
  }
  const calls = Array.from({ length: 200 }, () => callers(() => (isProxied ? throttle.admit(call) : call())));
  await vi.runAllTimersAsync();
  await Promise.all(calls);
  return seen;
}

/** From a half to one and a half times as long. */
const about = (ms) => (index) => ms * (0.5 + ((index * 7) % 11) / 10);

test.each([
  [1, 4000],
  [1, 15_000],
  [4, 15_000],
])("a server with %i slots, at %i ms a request, is kept busy and never waited on too long", async (slots, ms) => {
  for (const msFor of [() => ms, about(ms)]) {
    const { busiest, longestRequestMs } = await simulate(slots, msFor);
    expect(busiest).toBe(slots);
    expect(longestRequestMs).toBeLessThan(TIMEOUT_MS);
  }
});

test("behind the proxy, a whole call on a server with one slot ends within its time", async () => {
  expect((await simulate(1, about(4000), true)).longestCallMs).toBeLessThan(TIMEOUT_MS);
});

test.each([50, 5000, 70_000])("a provider that takes %i ms and queues nothing is sent all there is", async (ms) => {
  for (const msFor of [() => ms, about(ms)]) expect((await simulate(1000, msFor)).busiest).toBe(64);
});
