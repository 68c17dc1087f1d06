import { join } from "node:path";
import { expect, test } from "vitest";
import { features } from "../../src/cases/features/index.js";
import { mirrorOf } from "../../src/cases/mirror.js";
import { requestFor } from "../../src/cases/request.js";
import { neighbours, simplifications } from "../../src/cases/simplify.js";
import { readCases } from "../../src/config/case-file/read.js";
import { caseSchema } from "../../src/config/schemas.js";
import { packChunk, unpackChunk } from "../../src/store/pack.js";
import { scriptFor } from "../../src/vendors/stripe/script.js";
import { aCase } from "../support/cases.js";
import { folderWith } from "../support/cli.js";
import { anIncident } from "../verdicts/team.js";

const nested = (levels) => `${"[".repeat(levels)}${"]".repeat(levels)}`;
const values = ["null", "false", "0", '""', '{"__proto__":{"__proto__":null,"b":[1]},"a":"é"}', nested(90)];

const line = (json) => `${JSON.stringify(anIncident()).slice(0, -1)},"metadata":${json}}`;
const files = {
  "cases.jsonl": line,
  "cases.json": (json) => `[${line(json)}]`,
  "cases.csv": (json) => `Start,End,Price,Metadata\n2026-04-01,2026-05-01,90.00,"${json.replaceAll('"', '""')}"`,
};

async function firstCase(name, json) {
  const path = join(folderWith({ [name]: files[name](json) }), name);
  for await (const subject of readCases(path, {}, 1)) return subject;
}

test.each(Object.keys(files))("any JSON in %s is stored, and reaches the request as it was written", async (name) => {
  for (const json of values) {
    const [stored] = unpackChunk(packChunk([{ case: await firstCase(name, json), observations: [] }]));
    for (const role of ["cancellation", "proration"])
      expect(JSON.stringify(requestFor(role, stored.case).metadata)).toBe(json);
  }
});

test("an empty cell is no metadata", async () => {
  expect(await firstCase("cases.csv", "")).not.toHaveProperty("metadata");
});

test.each([
  ["cases.jsonl", "line 1: metadata is nested over 90 levels deep", nested(91)],
  ["cases.csv", 'column "Metadata" is nested over 90 levels deep', nested(50_000)],
  ["cases.jsonl", "metadata is over 256 KB", JSON.stringify("é".repeat(2 ** 17))],
  ["cases.jsonl", "must be JSON, with only finite numbers", "[1e999]"],
  ["cases.csv", 'is "acme". Write JSON, such as {"tenant": "acme"}', "acme"],
])("%s is refused with: %s", async (name, message, json) => {
  await expect(firstCase(name, json)).rejects.toThrow(message);
});

test("a value from code that JSON would change is refused", () => {
  for (const metadata of [new Date(0), { count: 1n }, [() => 1]])
    expect(caseSchema.safeParse({ ...aCase(), metadata }).success).toBe(false);
});

test("every case that is made from one with metadata keeps it", () => {
  const subject = aCase({ metadata: { tenant: "acme" }, discount: { percent: 7 }, priorCredit: 1 });
  const settings = { features };
  const made = [mirrorOf(subject), ...[neighbours, ...simplifications].flatMap((vary) => vary(subject, settings))];
  expect(new Set(made.map(({ metadata }) => metadata))).toEqual(new Set([subject.metadata]));
});

test("Stripe is asked the same with metadata as without", () => {
  const script = (subject) => scriptFor(requestFor("proration", subject));
  expect(script(aCase({ metadata: { tenant: "acme" } }))).toEqual(script(aCase()));
});
