import { createReadStream } from "node:fs";
import { UsageError } from "../base/usage-error.js";

const LINE_MEGABYTES_MAX = 16;

/** Streams a file of JSON Lines in batches, since a promise for each line would cost more than reading it. */
export async function* fileLines(path: string): AsyncIterable<{ text: string; number: number }[]> {
  let number = 0;
  let rest = "";
  const filled = (lines: string[]) =>
    lines.map((line) => ({ text: line.trim(), number: ++number })).filter(({ text }) => text);
  for await (const chunk of createReadStream(path, "utf8")) {
    const lines = (chunk as string).split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    if (rest.length > LINE_MEGABYTES_MAX * 2 ** 20) {
      throw new UsageError(
        `${path}, line ${number + 1} is over ${LINE_MEGABYTES_MAX} MB long. Put each case on a line of its own.`,
      );
    }
    yield filled(lines);
  }
  yield filled([rest]);
}
