import { isRecord } from "../../base/values.js";
import type { Api } from "../openai/exchange.js";

type Body = Record<string, unknown>;

const optionsOf = ({ stream_options: options }: Body) => (isRecord(options) ? options : {});

/** Chat Completions counts the tokens of a stream only when asked to, and without them there is no price. */
export const leavesOutUsage = (body: Body, api: Api) =>
  api === "chat" && body.stream === true && optionsOf(body).include_usage !== true;

export const askingForUsage = (body: Body) => ({
  ...body,
  stream_options: { ...optionsOf(body), include_usage: true },
});

/** The count comes in a chunk with no choices, on which a loop that didn't ask for it would throw. */
export const withoutUsageChunk = (stream: string) =>
  stream.replace(/^data:(?=.*"usage"\s*:\s*\{).*"choices"\s*:\s*\[\s*\].*(\r?\n)*/gm, "");
