import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import { INLINING_FLAGS } from "../base/inlining.js";

const YOUNG_BYTES_MAX = 16 * 2 ** 20;
const WATCH_MS = 50;

/** Sets V8 up for the command line, which can't choose the flags that Node is started with. */
export function tuneEngine(): void {
  for (const flag of INLINING_FLAGS) setFlagsFromString(flag);
  // V8 takes a chunk's cases for lasting ones, and then spends a fifth of a large audit on collecting them.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Left to grow, the young generation and the dead buffers that it holds take up to 130 MB more. Its limit is fixed at
  // the start, but its growth can still be stopped.
  setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    setFlagsFromString(`--semi-space-growth-factor=${(young?.space_size ?? 0) < YOUNG_BYTES_MAX ? 2 : 1}`);
  }, WATCH_MS).unref();
}
