import { stripVTControlCharacters } from "node:util";

export const OUTPUT_CHARS_KEPT = 4000;
/** A loop that prints would otherwise fill a log with as much as it can write before its timeout. */
const CHARS_BETWEEN_REPLIES_MAX = 256 * 1024;

/** Passes on what an agent prints to our standard error, and keeps the end of it. */
export class Output {
  private kept = "";
  private unwritten = "";
  private sinceReply = 0;

  add(text: string): void {
    if (!this.unwritten) queueMicrotask(() => this.flush());
    this.unwritten += text;
  }

  replied(): void {
    this.sinceReply = 0;
  }

  forget(): void {
    this.kept = "";
  }

  end(): string | undefined {
    this.flush();
    return stripVTControlCharacters(this.kept).trim() || undefined;
  }

  private flush(): void {
    const text = this.unwritten;
    if (!text) return;
    this.unwritten = "";
    this.kept = (this.kept + text).slice(-OUTPUT_CHARS_KEPT);
    if (this.sinceReply > CHARS_BETWEEN_REPLIES_MAX) return;
    this.sinceReply += text.length;
    const cut = this.sinceReply > CHARS_BETWEEN_REPLIES_MAX;
    process.stderr.write(cut ? `${text}\n(The agent's output is left out until its next reply.)\n` : text);
  }
}
