import type { Readable } from "node:stream";

/**
 * Calls `onLine` for each line of a stream, and returns a function that gives the unfinished one. Unlike
 * `node:readline`, this splits on "\n" alone: JSON may hold U+2028 unescaped.
 */
export function readLines(stream: Readable, onLine: (line: string) => void): () => string {
  let rest = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    for (const line of lines) onLine(line);
  });
  return () => rest;
}
