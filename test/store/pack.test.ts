import { expect, test } from "vitest";
import { features } from "../../src/cases/features/index.js";
import { caseAt } from "../../src/cases/generate.js";
import { ChunkExtender, packChunk, unpackChunk } from "../../src/store/pack.js";
import { aCase } from "../support/cases.js";
import { aLife } from "../support/lives.js";

const answered = (...entries) => ({ outcome: "answered", entries });
const observations = [
  answered(),
  answered({ account: "cash", debit: Number.MAX_SAFE_INTEGER, credit: 0 }),
  answered({ account: "cash", debit: 29.99, credit: -1 }),
  answered({ account: "caisse €", debit: "29.99", credit: 0, memo: { note: "\u0000" } }),
  { ...answered({ account: "cash", debit: 1, credit: 0 }), usage: { costUsd: 0.01 } },
  { outcome: "fault", fault: "crash", message: "No." },
];
const stated = [
  { credit: 3000, charge: 0 },
  { credit: 0, charge: Number.MAX_SAFE_INTEGER },
  { credit: "29.99", charge: -1 },
  { net: 0 },
  { net: -Number.MAX_SAFE_INTEGER },
  { net: 0.5 },
].map((amounts) => ({ ...answered(), amounts }));

test("every case and observation comes back as it went in", () => {
  const cases = [
    ...Array.from({ length: 2000 }, (_, index) => caseAt({ features }, 1, index)),
    ...["c_00000000", "c_ffffffff", "c_FFFFFFFF", "c_0000000é", "c_1", '"row 1"'].map((id) => aCase({ id })),
    aCase({ effectiveAt: "2026-04-20T00:00:00.400Z", discount: { percent: 12.5 } }),
  ];
  const recorded = cases.map((subject, index) => ({
    case: subject,
    observations: [[observations[index % 6]], observations.slice(0, index % 4)],
  }));
  expect(unpackChunk(packChunk(recorded))).toEqual(recorded);
});

test("amounts come back as they went in, and only a chunk that has them is in the newer format", () => {
  const ledgers = packChunk([{ case: aCase(), observations: [observations] }]);
  const extender = new ChunkExtender(ledgers);
  const [recorded] = extender.take(1);
  recorded.observations.push([...stated, { ...stated[0], latencyMs: 5 }]);
  const both = extender.add([recorded]).finish();
  expect([ledgers[0], both[0]]).toEqual([1, 2]);
  expect(unpackChunk(both)).toEqual([recorded]);
});

test("a chunk that is cut short is refused", () => {
  const data = packChunk([{ case: aCase(), observations: [[observations[1]]] }]);
  for (let length = 0; length < data.length; length++) expect(() => unpackChunk(data.subarray(0, length))).toThrow();
});

test("a chunk that gains an agent's answers is the chunk that had them from the start", () => {
  const recorded = Array.from({ length: 300 }, (_, index) => ({
    case: caseAt({ features: index % 2 ? features : [] }, 1, index),
    observations: [[observations[index % 6]], observations.slice(0, index % 4), [observations[(index * 5) % 6]]],
  }));
  let data = packChunk(recorded.map((one) => ({ ...one, observations: [] })));
  for (const place of [0, 1, 2]) {
    const extender = new ChunkExtender(data);
    for (let first = 0; first < recorded.length; first += 50) {
      const cases = extender.take(50);
      for (const [index, one] of cases.entries()) one.observations.push(recorded[first + index].observations[place]);
      extender.add(cases);
    }
    data = extender.finish();
  }
  expect(unpackChunk(data)).toEqual(recorded);
});

const invoiced = (invoices, more = {}) => ({ ...answered(), invoices, ...more });
const dated = (at, { entries, amounts }) => ({ at, entries, ...(amounts && { amounts }) });
const instants = ["2026-03-01T00:00:00Z", "2026-01-31T23:59:59Z", "2026-02-28T23:59:59Z"];
const usualInvoices = [stated[0], stated[3], stated[4], observations[0], observations[1]].map((given, place) =>
  dated(instants[place % 3], given),
);
const answersToLives = [
  invoiced([]),
  invoiced(usualInvoices, { refused: [1, 999] }),
  invoiced(usualInvoices, { refused: [] }),
  invoiced(usualInvoices, { latencyMs: 5 }),
  invoiced([dated("1999-12-31T00:00:00Z", stated[0])]),
  invoiced([dated(instants[0], stated[2]), dated(instants[0], observations[3])]),
  invoiced([{ ...usualInvoices[0], later: true }]),
  observations[5],
];
const generatedLives = Array.from({ length: 1000 }, (_, index) => caseAt({ features, lives: true }, 1, index));

test("every life and its invoices come back as they went in, with their fields in order, however the chunk grew", () => {
  const [first, ...later] = aLife().steps;
  const lives = [
    ...generatedLives,
    aLife({ id: "sub_1", metadata: { tenant: "acme" } }),
    aLife({ until: "2026-04-01T00:00:00.400Z" }),
    aLife({ steps: [{ ...first, discount: { percent: 12.5 } }, ...later] }),
    aLife({ steps: [{ ...first, items: [{ ...first.items[0], unheardOf: 1 }] }] }),
    aLife({ steps: [{ items: first.items, interval: "year", operation: "subscribe", at: first.at }] }),
  ];
  const recorded = lives.map((life, index) => ({
    case: life,
    observations: [[answersToLives[index % 8]], answersToLives.slice(0, index % 4)],
  }));
  const extender = new ChunkExtender(
    packChunk(recorded.map((one) => ({ ...one, observations: [one.observations[0]] }))),
  );
  extender.take(recorded.length);
  for (const data of [packChunk(recorded), extender.add(recorded).finish()]) {
    expect(data[0]).toBe(3);
    expect(JSON.stringify(unpackChunk(data))).toBe(JSON.stringify(recorded));
  }
});

test("a generated life and its invoices take under a fifth of their JSON", () => {
  const recorded = generatedLives.map((life) => ({ case: life, observations: [[invoiced(usualInvoices)]] }));
  expect(packChunk(recorded).length).toBeLessThan(JSON.stringify(recorded).length / 5);
});
