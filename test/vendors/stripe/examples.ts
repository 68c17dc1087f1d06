import { once } from "node:events";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { served } from "../../support/agents.js";
import { folderWith } from "../../support/cli.js";

const examples = fileURLToPath(new URL("../../../agents/stripe/", import.meta.url));

/** A copy of agents/stripe, with one piece of one file replaced, or a list of such. */
export function examplesWith(edits = []) {
  const files = Object.fromEntries(
    readdirSync(examples).map((name) => [name, readFileSync(join(examples, name), "utf8")]),
  );
  for (const [file, from, to] of typeof edits[0] === "string" ? [edits] : edits) {
    expect(files[file]).toMatch(from);
    files[file] = files[file].replace(from, to);
  }
  const folder = folderWith(files);
  symlinkSync(join(examples, "../../node_modules"), join(folder, "node_modules"), "junction");
  return folder;
}

export const noUniqueEventIds = ["consumer.mjs", "events (id TEXT UNIQUE,", "events (id TEXT,"];
export const noIdempotencyKey = ["billing.mjs", /\{ idempotencyKey: `.*` \}/, "undefined"];

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The bundled endpoint, pointed at a port on which the fake is yet to listen. */
export async function servedEndpoint(edit = undefined, afterFailedPayment = "keep-old") {
  const port = await freePort();
  const folder = examplesWith(edit);
  const env = { STRIPE_API_BASE: `http://127.0.0.1:${port}`, AFTER_FAILED_PAYMENT: afterFailedPayment, TMPDIR: folder };
  const start = `Object.assign(process.env, ${JSON.stringify(env)}); import("./endpoint.mjs");`;
  const origin = await served([process.execPath, "-e", start], folder);
  return { port, url: `${origin}/webhooks`, stateUrl: `${origin}/state` };
}
