import { Hono } from "hono";
import { Icon } from "../../report/html/icon.js";
import { LinkButton } from "../../report/html/parts.js";
import type { AccessRole } from "../../store/service-schema.js";
import { type AppEnv, principalWith, problemOf, refusal, type Services } from "../services.js";
import { assets } from "./assets.js";
import { casePage, casesPage } from "./cases.js";
import { comparePage } from "./compare.js";
import { currentFindingPage, runFindingPage } from "./finding.js";
import { inboxPage } from "./inbox.js";
import { BarePage, Page, type PageContext, type Visit } from "./layout.js";
import { paths } from "./paths.js";
import { providersPage } from "./providers.js";
import { previewRuling, reviewRuling, saveRuling, withdrawRuling } from "./ruling/actions.js";
import { cancelRun, downloadCsv, downloadReport, runPage } from "./run.js";
import { runsPage, startRunFromForm } from "./runs.js";
import { signInRoutes } from "./sign-in.js";
import { downloadPolicy, specificationPage } from "./specification.js";

type Route = [method: "get" | "post", path: string, role: AccessRole, (visit: Visit) => Response | Promise<Response>];

const routes: Route[] = [
  ["get", "/", "read", inboxPage],
  ["get", "/findings/:id", "read", currentFindingPage],
  ["post", "/findings/:id/rulings/preview", "rule", previewRuling],
  ["post", "/findings/:id/rulings", "rule", saveRuling],
  ["post", "/rulings/:id/review", "rule", reviewRuling],
  ["post", "/rulings/:id/withdraw", "rule", withdrawRuling],
  ["get", "/specification", "read", specificationPage],
  ["get", "/specification/policy.json", "read", downloadPolicy],
  ["get", "/runs", "read", runsPage],
  ["post", "/runs", "trigger", startRunFromForm],
  ["get", "/runs/compare", "read", comparePage],
  ["get", "/runs/:id", "read", runPage],
  ["get", "/runs/:id/report.html", "read", downloadReport],
  ["get", "/runs/:id/mismatches.csv", "read", downloadCsv],
  ["post", "/runs/:id/cancel", "trigger", cancelRun],
  ["get", "/runs/:id/findings/:findingId", "read", runFindingPage],
  ["get", "/runs/:id/findings/:findingId/cases", "read", casesPage],
  ["get", "/runs/:id/cases/:number{[0-9]+}", "read", casePage],
  ["get", "/providers", "read", providersPage],
];

/** The triage app. It answers every GET outside /api, so it is mounted last. */
export function pageRoutes(services: Services): Hono<AppEnv> {
  const app = new Hono<AppEnv>();
  for (const { path, text, type } of Object.values(assets)) {
    app.get(path, (c) => c.body(text, 200, { "Content-Type": type, "Cache-Control": "max-age=31536000, immutable" }));
  }
  app.route("/", signInRoutes(services));
  for (const [method, path, role, handle] of routes) {
    app.on(method, path, (c) =>
      handle({ id: "", findingId: "", ...c.req.param(), c, services, principal: principalWith(c, role) }),
    );
  }
  app.get("*", () => {
    throw refusal(404, "There is no page at this address. The link may be old, or cut short.");
  });
  app.onError((error, c) => errorPage(c, services, error));
  return app;
}

const titles: Record<number, string> = {
  401: "Sign in to do that",
  403: "Your token doesn't allow that",
  404: "Not found",
  409: "Someone else got there first",
  500: "Something went wrong on our side",
};

function errorPage(c: PageContext, services: Services, error: Error) {
  const { status, detail } = problemOf(error);
  if (status === 401 && c.req.method === "GET") {
    const { pathname, search } = new URL(c.req.url);
    return c.redirect(paths.signIn(pathname + search));
  }
  const title = titles[status] ?? "That didn't work";
  const [label, href] = status === 401 || status === 403 ? ["Sign in", "/sign-in"] : ["Go to the inbox", "/"];
  const body = (
    <div class="card empty">
      <Icon name="alert" />
      <h1>{title}</h1>
      <p>{status === 401 ? "Nothing was saved. Sign in, then go back and try again." : detail}</p>
      <LinkButton href={href} label={label} />
    </div>
  );
  // The frame reads the store, which may be what failed.
  if (status >= 500) return c.html(<BarePage title={title}>{body}</BarePage>, status);
  return c.html(
    <Page c={c} services={services} title={title}>
      {body}
    </Page>,
    status,
  );
}
