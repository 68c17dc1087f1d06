/** The timeline of a life. */
export const lives = `
.life th, .life td { padding-inline: 12px; }
.life tr > :first-child { width: 1%; padding-left: 16px; white-space: nowrap; }
.life tr > :last-child { padding-right: 16px; }
.life th .muted { display: block; font-size: 12.5px; font-weight: 400; }
.life thead .number { white-space: normal; }
.life .events { min-width: 170px; color: var(--ink); overflow-wrap: anywhere; }
.life .badge { margin: 0 0 4px; box-shadow: inset 0 0 0 1px var(--tone); }
.life .line { display: block; }
.life mark { display: inline-block; padding-block: 0; }
.life .shown { background: color-mix(in srgb, var(--warn-wash) 55%, var(--card)); box-shadow: inset 3px 0 var(--warn); }
.life .due { border-top: 0; }
.life .due > * { padding-top: 0; color: var(--muted); }
.life tfoot { background: var(--sunken); color: var(--ink); font-weight: 600; }
.life tfoot .events, .life tfoot .due { font-weight: 400; }

@media (max-width: 720px) {
  .life, .life tbody, .life tfoot { display: block; }
  .life thead, .life .idle .number, .life .due > :first-child { display: none; }
  .life tbody tr:first-child { border-top: 0; }
  .life tr { display: grid; grid-template-columns: repeat(auto-fill, minmax(88px, 1fr)); gap: 2px 12px; padding: 10px 14px; }
  .life tr.due { padding-top: 0; }
  .life tr > :nth-child(n) { width: auto; padding: 0; }
  .life tr > :nth-child(-n + 2) { grid-column: 1 / -1; }
  .life th .muted { display: inline; }
  .life td.number { text-align: left; white-space: normal; }
  .life [data-agent]::before { content: attr(data-agent); display: block; margin-top: 4px; color: var(--muted); font-size: 12px; font-weight: 400; overflow-wrap: anywhere; }
}
`;
