import type { Tone } from "../blocks.js";
import { along } from "./format.js";

/** Shares of one whole, end to end. The figures are always written beside it. */
export function Bar({ parts, height = 6 }: { parts: { share: number; tone: Tone }[]; height?: number }) {
  let start = 0;
  return (
    <svg class="chart bar" height={height} aria-hidden="true">
      <rect class="track" width="100%" height={height} />
      {parts.map(({ share, tone }) => {
        const x = start;
        start += share;
        return <rect class={`fill tone-${tone}`} x={along(x)} width={along(share)} height={height} />;
      })}
    </svg>
  );
}
