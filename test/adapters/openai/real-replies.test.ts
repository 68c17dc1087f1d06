import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../support/cli.js";
import { observe, saying } from "./provider.js";

// Replies that real providers gave are not kept in the repository. MODEL_REPLIES names a folder of JSON files, each
// the list of one conversation's { status, body }.
const folder = process.env.MODEL_REPLIES;
const files = folder ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];

test.skipIf(!folder)("the folder of real replies has some", () => expect(files).not.toEqual([]));

test.for(files)("every call in %s is carried out and answered", async (file) => {
  const replies = JSON.parse(readFileSync(join(folder, file), "utf8"));
  const api = replies[0].body.object === "response" ? "responses" : "chat";
  const callsIn = ({ body }) =>
    body.output?.filter(({ type }) => type === "function_call") ??
    (body.choices?.[0].message.tool_calls ?? []).map((call) => call.function);
  const end = api === "chat" ? saying("Done.") : replies.at(-1);
  const tools = [...new Set(replies.flatMap(callsIn).map(({ name }) => name))];
  const directory = folderWith({
    "tools.mjs": `export default ${JSON.stringify(tools)}.map((name) => ({ name, mock: (input) => ({ name, input }) }));`,
  });

  // A reply without calls ends a conversation, so the one after it opens another.
  for (let rest = replies; rest.length > 0; ) {
    const length = rest.findIndex((one) => one.status === 200 && callsIn(one).length === 0) + 1 || rest.length;
    const own = rest.slice(0, length);
    rest = rest.slice(length);
    const { observation } = await observe(
      [...own, end],
      { api, tools: ["post_entries", "./tools.mjs"] },
      { directory },
    );
    const results = observation.transcript
      .filter(({ role }) => role === "tool")
      .map(({ content }) => JSON.parse(content));
    expect(results).toEqual(
      own.flatMap(callsIn).map((call) => ({ name: call.name, input: JSON.parse(call.arguments ?? "{}") })),
    );
    // None of these models was asked to post a ledger.
    expect(observation.fault).toBe(own.some(({ status }) => status === 400) ? "bad-arguments" : "no-tool-call");
    expect(observation.usage.inputTokens).toBeGreaterThan(0);
  }
});
