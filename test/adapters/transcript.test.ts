import { expect, test } from "vitest";
import { readTranscript } from "../../src/adapters/transcript.js";
import { folderWith, ledgerdiff } from "../support/cli.js";

const [name, input, json] = ["credit", { cents: 30 }, '{"cents":30}'];
const text = (words, type = "text") => [{ type, text: words }];
const histories = {
  "Vercel's AI SDK": [
    { role: "user", content: text("Cancel it") },
    { role: "assistant", content: [...text("Hm", "reasoning"), { type: "tool-call", toolName: name, input }] },
    { role: "tool", content: [{ type: "tool-result", toolName: name, output: { type: "json", value: input } }] },
    { role: "assistant", content: text("Done") },
  ],
  Anthropic: [
    { role: "user", content: "Cancel it" },
    { role: "assistant", content: [{ type: "tool_use", name, input }] },
    { role: "user", content: [{ type: "tool_result", content: text(json) }] },
    { role: "assistant", content: text("Done") },
  ],
  "OpenAI's Agents SDK": [
    { type: "message", role: "user", content: text("Cancel it", "input_text") },
    { type: "reasoning", content: [] },
    { type: "function_call", name, arguments: json },
    { type: "function_call_result", name, output: { type: "text", text: json } },
    { type: "message", role: "assistant", content: text("Done", "output_text") },
  ],
  LangChain: [
    { type: "human", content: "Cancel it" },
    { type: "ai", content: [{ type: "tool_use", name, input }], tool_calls: [{ name, args: input }] },
    { type: "tool", content: json },
    { type: "ai", content: "Done", tool_calls: [] },
  ],
};

test.each(Object.keys(histories))("a history kept by %s is read as words and tool calls", (framework) => {
  expect(readTranscript(histories[framework])).toEqual([
    { role: "user", content: "Cancel it" },
    { role: "assistant", toolCalls: [{ name, arguments: json }] },
    { role: "tool", content: json },
    { role: "assistant", content: "Done" },
  ]);
});

test("a part of an unknown kind is kept as JSON", () => {
  expect(readTranscript([{ role: "user", content: [...text("See"), { type: "file", id: 1 }] }])).toEqual([
    { role: "user", content: 'See\n{"type":"file","id":1}' },
  ]);
});

test("the terminal shows the customer's turns too", async () => {
  const reply = { error: "Gave up", transcript: histories["Vercel's AI SDK"] };
  const folder = folderWith({
    "ledgerdiff.config.json": { agents: { own: { role: "cancellation", module: "./agent.mjs" } } },
    "agent.mjs": `export default () => (${JSON.stringify(reply)});`,
  });
  const { stdout } = await ledgerdiff(folder, "run", "--cases=3", "--seed=1");
  expect(stdout).toMatch(/user: Cancel it\s.*assistant calls credit\(\{"cents":30\}\)/s);
});
