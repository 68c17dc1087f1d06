/** Each way in which a model fails, by the name that its finding carries, with the words that follow the agent's name. */
export const modelFailures = {
  "no-tool-call": "ends without posting anything",
  "wrong-tool": "calls a tool that it was not given",
  "bad-arguments": "calls a tool with arguments that don't fit it",
  "repeated-call": "makes the same posting, refund or charge twice",
  "endless-loop": "never stops calling tools",
  "cut-off": "runs out of output tokens",
  refusal: "refuses the request",
} as const;
