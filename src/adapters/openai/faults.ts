/** Each way in which a model fails, by the name that its finding carries. */
export const modelFaults = {
  "no-tool-call": "It ended without posting.",
  "wrong-tool": "It called a tool that it was not given.",
  "bad-arguments": "Its arguments were not JSON, or didn't fit the tool.",
  "repeated-call": "It made the same posting, refund or charge twice.",
  "endless-loop": "It was still calling tools after `turnsMax` replies.",
  "cut-off": "Its reply ran into the limit on output tokens.",
  refusal: "It refused, or the provider filtered its reply.",
} as const;

export class ModelFault extends Error {
  constructor(
    readonly fault: keyof typeof modelFaults,
    message: string,
  ) {
    super(message);
  }
}
