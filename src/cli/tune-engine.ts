import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";
import { INLINING_FLAGS } from "../base/inlining.js";

const YOUNG_BYTES_MAX = 16 * 2 ** 20;
const WATCH_MS = 50;
/** V8 complains of a flag that it doesn't know, and a later one may have dropped that for growth. */
const NODE_MAX = 24;

/** Sets V8 up for the command line, which can't choose the flags that Node is started with. */
export function tuneEngine(): void {
  for (const flag of INLINING_FLAGS) setFlagsFromString(flag);
  // V8 takes a chunk's cases for lasting ones, and then spends a fifth of a large audit on collecting them.
  setFlagsFromString("--no-allocation-site-pretenuring");
  if (Number.parseInt(process.versions.node, 10) <= NODE_MAX) setInterval(holdYoungGeneration, WATCH_MS).unref();
}

let growthFactor = 2;

/** With the dead buffers that it keeps, it would take up to 130 MB more. Its limit is fixed, but it can stop growing. */
function holdYoungGeneration(): void {
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
  const wanted = (young?.space_size ?? 0) < YOUNG_BYTES_MAX ? 2 : 1;
  if (wanted !== growthFactor) setFlagsFromString(`--semi-space-growth-factor=${wanted}`);
  growthFactor = wanted;
}
