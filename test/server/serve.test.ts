import { expect, test } from "vitest";
import { serve } from "../../src/server/serve.js";
import { aService } from "../support/service.js";

test("with no port given, a second service still comes up; a port that was asked for and is taken is refused", async () => {
  const [first, second] = [
    await aService(undefined, { port: undefined }),
    await aService(undefined, { port: undefined }),
  ];
  expect(second.url).not.toBe(first.url);
  expect((await second.api("/healthz")).status).toBe(200);
  await expect(serve({ ...second, port: Number(new URL(first.url).port) })).rejects.toThrow(/Choose another --port/);
});
