import { expect, test } from "vitest";
import { requestFor } from "../../src/cases/request.js";
import { packChunk, unpackChunk } from "../../src/store/pack.js";
import { aCase } from "../support/cases.js";
import { ledgerdiff } from "../support/cli.js";
import { aProject } from "../support/service.js";

const parts = {
  "the case": (subject) => subject,
  "the customer": ({ customer }) => customer,
  "the period": ({ period }) => period,
  "the plan": ({ plan }) => plan,
  "the new plan": ({ newPlan }) => newPlan,
  "an earlier change": ({ history }) => history[0],
  "an earlier plan": ({ history }) => history[0].plan,
  "the discount": ({ discount }) => discount,
};

function caseWithFieldIn(partOf) {
  const history = [{ plan: { id: "lite", unitAmount: 500, seats: 1 }, until: "2026-04-05T00:00:00Z" }];
  const subject = structuredClone(aCase({ history, discount: { percent: 10 } }));
  partOf(subject).added = { tags: ["a"] };
  return subject;
}

test.each(Object.entries(parts))("a field added to %s is stored, and an agent gets its own copy", (_, partOf) => {
  const subject = caseWithFieldIn(partOf);
  expect(unpackChunk(packChunk([{ case: subject, observations: [] }]))[0].case).toEqual(subject);
  const request = requestFor("proration", subject);
  expect(request).toEqual({ ...subject, operation: "change" });
  expect(partOf(request).added.tags).not.toBe(partOf(subject).added.tags);
});

test("a cancellation gets an added field, and still no new plan", () => {
  const subject = caseWithFieldIn(parts["the case"]);
  const { newPlan, ...rest } = subject;
  expect(requestFor("cancellation", subject)).toStrictEqual({ ...rest, operation: "cancel" });
});

test("a cases file with an added field is refused, wherever the field is", async () => {
  for (const partOf of Object.values(parts)) {
    const folder = aProject({ files: { "cases.jsonl": caseWithFieldIn(partOf) } });
    expect(await ledgerdiff(folder, "run", "--cases-file", "cases.jsonl")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('has no field "added"'),
    });
  }
});
