import * as z from "zod";
import { findingKinds, findingStatuses } from "../../checks/finding.js";
import * as schemas from "../../exchange/report-schema.js";
import { chooseComparison } from "../../runs/create-run.js";
import { knowledgeOf } from "../../runs/knowledge.js";
import { findFinding } from "../../store/findings.js";
import { searchFindings } from "../../store/search.js";
import { refusal } from "../services.js";
import { endpoint, pageOf, paging } from "./endpoint.js";

const life = { firstRunId: z.string(), firstSeenAt: z.string(), lastRunId: z.string(), lastSeenAt: z.string() };

export const findingEndpoints = [
  endpoint({
    method: "get",
    path: "/api/findings",
    role: "read",
    summary: "List the main branch's findings without their examples, regressed and open ones first",
    query: z.strictObject({
      comparison: z.string().optional(),
      status: z.enum(findingStatuses).optional(),
      kind: z.enum(findingKinds).optional(),
      agent: z.string().optional(),
      text: z.string().max(200).optional(),
      ...paging,
    }),
    reply: pageOf(schemas.findingSummary.extend(life)),
    handle: ({ services, query: { status, ...filter } }) =>
      searchFindings(services.store, { ...filter, statuses: status && [status] }),
  }),
  endpoint({
    method: "get",
    path: "/api/findings/{id}",
    role: "read",
    summary: "One of the main branch's findings, with its current status",
    reply: schemas.finding.extend(life),
    handle({ services, id }) {
      const row = findFinding(services.store, id);
      if (!row) throw refusal(404, `The main branch has no finding "${id}". A branch's are in its run's report.`);
      const { finding, scenarios, ...current } = row;
      return { ...finding, ...current };
    },
  }),
  endpoint({
    method: "get",
    path: "/api/baseline",
    role: "read",
    summary: "What a run on another machine starts from: the approved rulings and the main branch's findings",
    query: z.strictObject({ comparison: z.string().optional() }),
    reply: schemas.baseline,
    handle: ({ services: { store, config }, query }) => knowledgeOf(store, chooseComparison(config, query.comparison)),
  }),
];
