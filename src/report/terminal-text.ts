import { styleText } from "node:util";
import type { Tone } from "./blocks.js";

export interface Screen {
  color: boolean;
  width: number;
}

const styles = { neutral: "dim", accent: "cyan", good: "green", warn: "yellow", bad: "red", strong: "bold" } as const;
export const GAP = "  ";
/** Below this, wrapping a column hurts more than a line that is too long. */
export const COLUMN_WIDTH_MIN = 24;

export function paint(style: Tone | "strong" | undefined, text: string, { color }: Screen): string {
  // The caller has already decided on colour, for a stream that may not be standard output.
  return color && style && text ? styleText(styles[style], text, { validateStream: false }) : text;
}

/** Breaks at spaces, so that an id or a path can still be copied, and after the commas of JSON that has no spaces. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let line = "";
  for (const word of text.split(/(?<= )|(?<=,)(?=["{])/)) {
    if (line.trim() && (line + word).trimEnd().length > Math.max(width, COLUMN_WIDTH_MIN)) {
      lines.push(line.trimEnd());
      line = "";
    }
    line += word;
  }
  return [...lines, line];
}
