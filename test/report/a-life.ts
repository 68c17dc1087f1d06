import { aFinding, anAgent, aReport } from "./a-report.js";

/** "02-10" is midnight on 10 February 2026. */
export const on = (day, time = "00:00") => `2026-${day}T${time}:00Z`;

export const basic = { id: "basic", unitAmount: 9000, seats: 1 };
export const pro = { id: "pro", unitAmount: 15_000, seats: 1 };
export const subscribe = { at: on("04-01"), operation: "subscribe", interval: "month", items: [basic] };
export const upgrade = { at: on("04-11"), operation: "change", items: [pro] };

export function aLife(steps = [subscribe, upgrade], changes = {}) {
  const customer = { id: "cus_1", currency: "USD", timeZone: "UTC" };
  return { id: "c_1", customer, currencyDecimals: 2, steps, until: on("05-01"), ...changes };
}

export const invoice = (day, charge, credit = 0) => ({ at: on(day), credit, charge, net: charge - credit });

export const right = [invoice("04-01", 9000), invoice("04-11", 10_000, 6000), invoice("05-01", 15_000)];
export const wrong = right.with(1, invoice("04-11", 10_000, 9000));

/** By default "next" credits a whole period on the change, where "legacy" and the policy credit two thirds. */
export function aLifeExample({ life = aLife(), invoices = { legacy: right, next: wrong }, ...changes } = {}) {
  const byAgent = (value) => Object.fromEntries(Object.keys(invoices).map((name) => [name, value(name)]));
  const timeline = { at: on("04-11"), invoices, due: byAgent(() => right), refused: {}, ...changes };
  const given = ({ at, credit, charge }) => ({ at, entries: [], amounts: { credit, charge } });
  return {
    case: life,
    timeline,
    entries: {},
    rows: [],
    amounts: byAgent((name) => invoices[name].find(({ at }) => at === timeline.at) ?? { credit: 0, charge: 0, net: 0 }),
    arithmetic: timeline.at ? { legacy: ["$90.00 × 20 ÷ 30 = $60.00"] } : {},
    observations: byAgent((name) => ({ outcome: "answered", entries: [], invoices: invoices[name].map(given) })),
  };
}

export function aLifeFinding(changes = {}) {
  return aFinding({
    kind: "unexplained",
    agents: ["legacy", "next"],
    agent: "next",
    title: "next credits too much on a change.",
    detail: "It credits $90.00 where $60.00 is due.",
    dimension: undefined,
    answers: undefined,
    stakeAgent: "next",
    example: aLifeExample(),
    ...changes,
  });
}

export function aLifeReport(finding = aLifeFinding()) {
  const agents = ["legacy", "next"].map((name) => anAgent(name, "subscription", { policy: { monthEnd: "kept" } }));
  return aReport({ agents, findings: [finding] });
}
