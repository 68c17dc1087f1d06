/** The frame around every page: navigation, the heading and the columns. */
export const shell = `
.app { display: grid; grid-template-columns: 216px minmax(0, 1fr); min-height: 100vh; }
.rail { background: var(--sunken); border-right: 1px solid var(--line); }
.rail-inner { position: sticky; top: 0; display: flex; flex-direction: column; gap: 20px; height: 100vh; padding: 22px 12px 16px; }
.brand { display: flex; align-items: center; gap: 9px; padding: 0 10px; color: var(--ink); font-size: 16px; font-weight: 650; letter-spacing: -0.02em; }
.brand:hover { text-decoration: none; }
.rail nav { display: grid; gap: 2px; }
.rail nav a { display: flex; align-items: center; gap: 10px; padding: 7px 10px; border-radius: 7px; color: var(--text); font-weight: 500; }
.rail nav a:hover { background: var(--hover); text-decoration: none; }
.rail nav a[aria-current] { background: var(--accent-wash); color: var(--accent); }
.rail nav .count { margin-left: auto; }
.account { display: grid; justify-items: start; margin-top: auto; padding: 12px 10px 0; border-top: 1px solid var(--line); font-size: 12.5px; overflow-wrap: anywhere; }
.skip { position: absolute; top: -60px; left: 8px; z-index: 9; padding: 8px 12px; background: var(--card); }
.skip:focus { top: 8px; }

main { width: 100%; max-width: 1280px; margin-inline: auto; padding: 28px clamp(16px, 2.8vw, 40px) 72px; }
main:focus-visible { outline: none; }
main.alone { max-width: 980px; }
main.gate { max-width: 420px; padding: 16vh 20px 0; }
main.gate .brand, main.alone .brand { padding: 0; }
.page { display: grid; grid-template-columns: minmax(0, 1fr); gap: 24px; align-content: start; }
.heading { display: flex; flex-wrap: wrap; align-items: flex-end; justify-content: space-between; gap: 12px 24px; }
.heading > :first-child { flex: 1 1 420px; }
.chapter { margin-top: 40px; padding-top: 40px; border-top: 2px solid var(--line-strong); }
.chapter-title { font-size: 22px; line-height: 1.3; letter-spacing: -0.02em; }
.heading + [data-live] { margin-top: -12px; }
.lede { max-width: 76ch; color: var(--muted); }
.crumbs { display: flex; flex-wrap: wrap; gap: 8px; color: var(--muted); font-size: 13px; }
.crumbs a { font-weight: 500; }
.crumbs > * + *::before { content: "/"; display: inline-block; margin-right: 8px; color: var(--line-strong); }
.dotted { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 8px; color: var(--muted); font-size: 12.5px; }
.cluster > .dotted { display: contents; }
.dotted > :not(:last-child)::after { content: "·"; display: inline-block; margin-left: 8px; color: var(--muted); }

.columns { display: grid; grid-template-columns: minmax(0, 1fr) clamp(310px, 25vw, 348px); gap: clamp(24px, 2.5vw, 36px); align-items: start; }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 340px), 1fr)); gap: 36px 24px; }
.section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; align-content: start; }
.section > header p { max-width: 80ch; color: var(--muted); font-size: 13px; }

@media (max-width: 1140px) {
  .columns { grid-template-columns: minmax(0, 1fr); }
}
@media (min-width: 1141px) {
  .stacked-only { display: none !important; }
}
@media (max-width: 860px) {
  .app { grid-template-columns: minmax(0, 1fr); grid-template-rows: auto 1fr; }
  .rail { border-right: 0; border-bottom: 1px solid var(--line); }
  .rail-inner { position: static; flex-flow: row wrap; align-items: center; gap: 10px; height: auto; padding: 12px 8px 8px; }
  .rail nav { order: 3; display: flex; width: 100%; overflow-x: auto; }
  .rail nav a { gap: 6px; padding-inline: 9px; font-size: 13px; white-space: nowrap; }
  .rail nav svg, .account .muted { display: none; }
  .account { display: flex; gap: 10px; margin: 0 0 0 auto; padding-top: 0; border: 0; }
  main { padding: 20px 16px 56px; }
}
@media print {
  .app, .columns { display: block; }
  .rail, form, .button { display: none; }
  .card { break-inside: avoid; }
}
`;
