/** Colours, type and the look of bare elements. Every text colour has a contrast of 4.5 or more on its ground. */
export const base = `
:root {
  color-scheme: light dark;
  --page: light-dark(#ffffff, #14151b);
  --sunken: light-dark(#f7f8fa, #0f1015);
  --card: light-dark(#ffffff, #1a1c24);
  --hover: light-dark(#f1f3f7, #242732);
  --line: light-dark(#e5e8ee, #2a2d39);
  --line-strong: light-dark(#cbd1dc, #454a5c);
  --ink: light-dark(#171b2b, #eceef4);
  --text: light-dark(#3a4156, #c6cad8);
  --muted: light-dark(#5f687e, #9aa1b5);
  --accent: light-dark(#4f46d6, #a9a5ff);
  --accent-fill: light-dark(#5148dc, #625ae8);
  --accent-wash: light-dark(#f0efff, #262549);
  --bad: light-dark(#b91c3c, #ff97a8);
  --bad-wash: light-dark(#fdeef1, #3a1d26);
  --warn: light-dark(#8f4f00, #f3c06b);
  --warn-wash: light-dark(#fff5df, #352a16);
  --good: light-dark(#0b7048, #6fd9a8);
  --good-wash: light-dark(#e6f7ee, #153026);
  --shadow: 0 1px 2px light-dark(#171b2b0d, #00000059);
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
.tone-neutral { --tone: var(--muted); --wash: var(--hover); }
.tone-accent { --tone: var(--accent); --wash: var(--accent-wash); }
.tone-bad { --tone: var(--bad); --wash: var(--bad-wash); }
.tone-warn { --tone: var(--warn); --wash: var(--warn-wash); }
.tone-good { --tone: var(--good); --wash: var(--good-wash); }
.series-0 { --series: light-dark(#6159e6, #928cff); }
.series-1 { --series: light-dark(#0e9aa7, #3cc9d6); }
.series-2 { --series: light-dark(#d9730d, #f5a24b); }
.series-3 { --series: light-dark(#cf3f8e, #f07fbd); }
.series-4 { --series: light-dark(#5b9a1b, #97d157); }
.series-5 { --series: light-dark(#64748b, #a3b0c4); }

*, ::before, ::after { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 24px; -webkit-text-size-adjust: 100%; }
body {
  margin: 0;
  background: var(--page);
  color: var(--text);
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
  -webkit-font-smoothing: antialiased;
  overflow-wrap: break-word;
}
h1, h2, h3, p, ul, ol, dl, dd, figure, pre, blockquote, fieldset { margin: 0; padding: 0; }
h1, h2, h3, strong { color: var(--ink); font-weight: 600; }
h1 { font-size: 26px; line-height: 1.25; letter-spacing: -0.022em; text-wrap: pretty; }
h2 { font-size: 16px; letter-spacing: -0.012em; }
h3 { font-size: 14px; }
ul, ol { list-style: none; }
a { color: var(--accent); text-decoration: none; }
a:hover, p a { text-decoration: underline; text-underline-offset: 2px; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre, kbd { font: 12.5px/1.6 var(--mono); }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
kbd { padding: 1px 5px; border: 1px solid var(--line-strong); border-radius: 4px; font-size: 11px; }
summary { cursor: pointer; }
svg { flex: none; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 10px 16px; text-align: left; vertical-align: top; }
th:where(:not(.plain)) { color: var(--ink); font-weight: 500; }
th.plain { font-weight: inherit; }
thead th { padding-block: 8px; background: var(--sunken); color: var(--muted); font-size: 12px; white-space: nowrap; }
tbody tr, tfoot tr { border-top: 1px solid var(--line); }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.roomy { min-width: 150px; }

.muted { color: var(--muted); }
.small { font-size: 12.5px; }
.nowrap { white-space: nowrap; }
.toned { color: var(--tone); }
.stack, .stack-tight, .stack-wide { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 16px; }
.stack-tight { gap: 6px; }
.stack-wide { gap: 36px; }
.cluster { display: flex; flex-wrap: wrap; align-items: center; gap: 6px 10px; }
.spread { display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 8px 16px; }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); white-space: nowrap; }

@media (max-width: 720px) {
  h1 { font-size: 21px; }
  table { font-size: 13px; }
  th, td { padding-inline: 10px; }
  thead th { white-space: normal; }
  .roomy { min-width: 96px; }
  .wide-only { display: none !important; }
}
`;
