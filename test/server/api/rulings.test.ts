import { expect, test } from "vitest";
import { createToken } from "../../../src/store/tokens.js";
import { anApp, aProject, bearer } from "../../support/service.js";

const used = { kind: "decision", dimension: "effectiveDay", value: "used", reason: "The terms say so." };

test("a ruling is previewed, made under the token's name, and enforced by the next run", async () => {
  const { api, run, store } = await anApp();
  const [question] = (await run()).findings;
  const lead = bearer(createToken(store, "finance-lead", ["rule"]));
  const preview = (await api("/api/rulings/preview", used, lead)).body;
  expect(preview).toMatchObject({ settles: [{ id: question.id }], newlyFails: [{ agent: "new" }] });
  expect((await api("/api/rulings")).body.items).toEqual([]);

  expect((await api("/api/rulings", { ...used, author: "controller" }, lead)).status).toBe(400);
  const made = await api("/api/rulings", used, lead);
  expect(made).toMatchObject({ status: 201, body: { state: "approved", ruling: { author: "finance-lead" } } });
  expect((await api(`/api/findings/${question.id}`)).body.status).toBe("ruled");
  expect((await run()).findings[0]).toMatchObject({ kind: "violation", agent: "new", status: "open" });

  expect((await api("/api/rulings", { ...used, value: "unused" })).status).toBe(409);
  expect((await api("/api/rulings", { ...used, value: "unused", supersedes: [made.body.id] })).status).toBe(201);
});

test("under second approval a ruling counts only once someone else approves it", async () => {
  const { api, run, store } = await anApp(aProject({ service: { secondApproval: true } }));
  const [{ id: findingId }] = (await run()).findings;
  const [lead, controller] = ["finance-lead", "controller"].map((name) => bearer(createToken(store, name, ["rule"])));
  const accept = { kind: "acceptance", findingId, until: "2099-01-01", reason: "Fixed next quarter." };
  expect((await api("/api/rulings", accept)).status).toBe(401);

  const review = `/api/rulings/${(await api("/api/rulings", accept, lead)).body.id}/review`;
  expect((await api(review, { approve: true }, lead)).body.detail).toMatch(/someone else/);
  expect((await run()).verdict).toBe("fail");
  expect((await api(review, { approve: true }, controller)).body.reviewedBy).toBe("controller");
  expect((await run()).verdict).toBe("pass");
  expect((await api(review, { approve: false }, controller)).status).toBe(409);
});
