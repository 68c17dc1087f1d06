/** Charts place their marks by percentage and have no viewBox, so their text keeps its size on a phone. */
export const charts = `
.chart { display: block; width: 100%; overflow: visible; }
.chart text { fill: var(--muted); font-size: 11.5px; font-variant-numeric: tabular-nums; }
.chart text.strong { fill: var(--ink); font-size: 12.5px; font-weight: 600; }
.chart .rule { stroke: var(--line); }
.chart .track { fill: var(--hover); }
.chart .fill { fill: var(--series, var(--tone, var(--accent-fill))); }
.chart .stroke { fill: none; stroke: var(--series); stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; vector-effect: non-scaling-stroke; }
.chart .band { fill: var(--series); opacity: 0.11; }
.chart circle.fill { stroke: var(--card); stroke-width: 1.5; }
.bar { overflow: hidden; border-radius: 4px; }
.bar .tone-good { --series: light-dark(#3cb883, #3fae7f); }
.bar .tone-bad { --series: light-dark(#ec6a82, #d9667c); }
.bar .tone-warn { --series: light-dark(#f2a93b, #e9a23b); }
.bar .tone-neutral { --series: var(--line-strong); }
.plot { padding: 12px 28px 26px 44px; }
.interval { min-width: 110px; margin-top: 3px; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 18px; color: var(--muted); font-size: 12.5px; }
.key::before { width: 10px; height: 10px; margin-bottom: -1px; border-radius: 3px; }

.span-earlier { --series: light-dark(#dfe3ea, #343847); }
.span-used { --series: light-dark(#b4bccb, #565c72); }
.span-day { --series: light-dark(#f2a93b, #e9a23b); }
.span-left { --series: light-dark(#b9b4fb, #5d57c4); }
.chart .gap { stroke: var(--card); stroke-width: 2; }
.chart .marker { stroke: var(--ink); stroke-width: 1.5; }

.map { padding-left: 60px; }
.map rect { stroke: var(--card); stroke-width: 2; }
.cell-same { --series: var(--hover); }
.cell-gains { --series: light-dark(#6159e6, #928cff); }
.cell-loses { --series: light-dark(#e07b1a, #f5a24b); }
.cell-differs { --series: light-dark(#0e9aa7, #3cc9d6); }
.map rect.here { fill: none; stroke: var(--ink); }

.spinner { animation: spin 1s linear infinite; }
@keyframes spin { to { rotate: 360deg; } }
@media (prefers-reduced-motion: reduce) {
  .spinner { animation: none; }
}
@media (max-width: 720px) {
  .map rect { stroke-width: 1; rx: 1.5px; }
}
`;
