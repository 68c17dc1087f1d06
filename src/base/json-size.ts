import { isAscii } from "node:buffer";
import { getHeapStatistics } from "node:v8";
import { DEPTH_MAX } from "./values.js";

// Parsed, the three bytes of `{},` take sixty, and running out of memory can't be caught. So JSON is measured first.

/** A file has room for a value of `DEPTH_MAX` levels, wherever in it that was put. */
const LEVELS_MAX = 2 * DEPTH_MAX;
/** More than 256 MB of cases or mismatches can hold. */
const CONTAINERS_MAX = 10_000_000;
const [CONTAINER_BYTES, VALUE_BYTES] = [96, 16];
const HEAP_SHARE = 0.8;

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];

let heapBytes: number | undefined;

/** Its message completes a sentence that starts with the input's name. */
export class TooLarge extends Error {}

/** Counts what one input will make, and throws `TooLarge` before too much of it is made. */
export class Room {
  private containers = 0;
  private bytes = 0;

  take(containers: number, otherBytes = 0): void {
    this.containers += containers;
    this.bytes += containers * CONTAINER_BYTES + otherBytes;
    if (this.containers > CONTAINERS_MAX) {
      throw new TooLarge(`has over ${CONTAINERS_MAX / 1e6} million lists and objects. Split it.`);
    }
    heapBytes ??= getHeapStatistics().heap_size_limit;
    if (this.bytes <= heapBytes * HEAP_SHARE) return;
    const megabytes = Math.ceil(this.bytes / HEAP_SHARE / 2 ** 28) * 2 ** 8;
    throw new TooLarge(
      `needs more memory than Node has. Split it, or set NODE_OPTIONS=--max-old-space-size=${megabytes}.`,
    );
  }

  /** For UTF-8 that is about to be parsed. What is wrong with its syntax is left for the parser to say. */
  takeJson(json: Uint8Array): void {
    let [containers, commas, level] = [0, 0, 0];
    for (let at = 0; at < json.length && containers <= CONTAINERS_MAX; at++) {
      const byte = json[at] as number;
      if (byte === QUOTE) {
        for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
      } else if (byte === COMMA) commas++;
      // One bit is all that tells a bracket from a brace.
      else if ((byte | 0x20) === 0x7d) level--;
      else if ((byte | 0x20) === 0x7b) {
        containers++;
        if (++level > LEVELS_MAX) throw new TooLarge(`is nested over ${LEVELS_MAX} levels deep. Flatten it.`);
      }
    }
    // The text, and the strings copied out of it. One character beyond Latin-1 doubles the text.
    this.take(containers, (containers + commas) * VALUE_BYTES + json.length * (isAscii(json) ? 2 : 3));
  }
}

/** Text this short can break no limit, which spares most lines of a cases file the count. */
export const isSurelySmall = (text: string) => text.length <= 2 * LEVELS_MAX;
