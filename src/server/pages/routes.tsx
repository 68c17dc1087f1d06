import { Hono } from "hono";
import { Icon } from "../../report/html/icon.js";
import { LinkButton } from "../../report/html/parts.js";
import { type AppEnv, problemOf, refusal, type Services } from "../services.js";
import { assetRoutes } from "./assets.js";
import { caseRoutes } from "./cases.js";
import { compareRoutes } from "./compare.js";
import { findingRoutes } from "./finding.js";
import { inboxRoutes } from "./inbox.js";
import { barePage, type PageContext, page } from "./layout.js";
import { paths } from "./paths.js";
import { providerRoutes } from "./providers.js";
import { rulingRoutes } from "./ruling/routes.js";
import { runRoutes } from "./run.js";
import { runListRoutes } from "./runs.js";
import { signInRoutes } from "./sign-in.js";
import { specificationRoutes } from "./specification.js";

/** The triage app. It answers every GET outside /api, so it is mounted last. */
export function pageRoutes(services: Services): Hono<AppEnv> {
  const app = new Hono<AppEnv>();
  app.route("/", assetRoutes());
  const groups = [
    ...[signInRoutes, inboxRoutes, findingRoutes, rulingRoutes, specificationRoutes],
    ...[runListRoutes, compareRoutes, runRoutes, caseRoutes, providerRoutes],
  ];
  for (const routes of groups) app.route("/", routes(services));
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
  return status >= 500 ? barePage(c, { title, status }, body) : page(c, services, { title, status }, body);
}
