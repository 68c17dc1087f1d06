import { LLMock } from "@copilotkit/aimock";
import { expect, onTestFinished, test } from "vitest";
import { aModel, creditOf } from "./provider.js";

test.each(["chat", "responses"])(
  "the loop runs over %s against a server written by others, through a 429",
  async (api) => {
    const mock = new LLMock({ port: 0, host: "127.0.0.1" });
    const afterResults = (count) => ({
      predicate: ({ messages }) => messages.filter(({ role }) => role === "tool").length === count,
    });
    const posting = JSON.stringify({ idempotencyKey: "k", entries: creditOf(3000) });
    mock.on(afterResults(0), { toolCalls: [{ name: "get_subscription", arguments: "{}" }] });
    mock.on(afterResults(1), { toolCalls: [{ name: "post_entries", arguments: posting }] });
    mock.on(afterResults(2), { content: "Done." });
    const url = await mock.start();
    onTestFinished(() => mock.stop());
    mock.nextRequestError(429, { message: "Slow down" });

    const ask = await aModel({ baseURL: `${url}/v1`, api });
    expect(await ask()).toMatchObject({ outcome: "answered", entries: creditOf(3000), usage: { requests: 3 } });
  },
);
