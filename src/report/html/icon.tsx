const RING = "M14.25 8a6.25 6.25 0 1 1-12.5 0 6.25 6.25 0 0 1 12.5 0Z";

/** Strokes on a grid of 16. */
const strokes = {
  inbox: "M2 9l1.8-5.3A1 1 0 0 1 4.7 3h6.6a1 1 0 0 1 .9.7L14 9v3a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1Zh3.5l1 1.5h3l1-1.5H14",
  document: "M4 1.75h5.5L13 5.25v8a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V2.75a1 1 0 0 1 1-1ZM5.75 8h4.5M5.75 11h3",
  play: `${RING}M6.75 5.75v4.5L10.25 8Z`,
  chart: "M2 2.5V13a.5.5 0 0 0 .5.5H14M5 10l2.5-3.5 2.5 2L13.5 4",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.5 10.5 14 14",
  check: "M3 8.5 6.5 12 13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  dash: "M4 8h8",
  alert: `${RING}M8 5v3.5M8 11v.01`,
  info: `${RING}M8 7.5V11M8 5v.01`,
  clock: `${RING}M8 4.75V8l2.25 1.5`,
  download: "M8 2.5v8M4.75 7.5 8 10.75l3.25-3.25M3 13.5h10",
  spinner: "M14 8a6 6 0 1 1-6-6",
};

export type IconName = keyof typeof strokes;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={name === "spinner" ? "icon spinner" : "icon"} viewBox="0 0 16 16" aria-hidden="true">
      <path d={strokes[name]} />
    </svg>
  );
}

export function Logo() {
  return (
    <svg width="22" height="22" viewBox="0 0 22 22" xmlns="http://www.w3.org/2000/svg" aria-hidden="true">
      <rect width="22" height="22" rx="6" fill="#5148dc" />
      <path d="M6 8.5h10M6 13.5h10M13 5.5l-4 11" stroke="#fff" stroke-width="1.8" stroke-linecap="round" />
    </svg>
  );
}
