import { Hono } from "hono";
import { Heading, Notice } from "../../report/html/parts.js";
import { signIn, signOut } from "../access/session.js";
import type { AppEnv, Services } from "../services.js";
import { Field, formOf, Submit } from "./controls.js";
import { BarePage, type PageContext } from "./layout.js";

/** Only a path on this service, so that a link to the sign-in page can't send anyone elsewhere. */
const ownPath = (next: string | null | undefined) => (next && /^\/(?!\/)[\w\-./?=&%+*~]*$/.test(next) ? next : "/");

function signInPage(c: PageContext, next: string, refused = false) {
  return c.html(
    <BarePage title="Sign in">
      <Heading title="Sign in">
        <p class="lede">Your rulings are recorded under your token's name.</p>
      </Heading>
      {refused && (
        <Notice tone="bad" role="alert" title="That token is unknown, or has been revoked.">
          <p>Check that you pasted all of it, or ask for a new one.</p>
        </Notice>
      )}
      <form class="stack" method="post" action="/sign-in">
        <input type="hidden" name="next" value={next} />
        <Field label="Access token">
          <input type="password" name="token" required autofocus autocomplete="current-password" />
        </Field>
        <Submit look="primary" label="Sign in" />
      </form>
      <p class="small muted">
        No token? Whoever runs this service makes one with <code>ledgerdiff token create NAME --role rule</code>
      </p>
    </BarePage>,
    refused ? 401 : 200,
  );
}

export function signInRoutes(services: Services) {
  return new Hono<AppEnv>()
    .get("/sign-in", (c) => signInPage(c, ownPath(c.req.query("next"))))
    .post("/sign-in", async (c) => {
      const form = await formOf(c);
      const next = ownPath(form.get("next"));
      return signIn(services, c, form.get("token") ?? "") ? c.redirect(next, 303) : signInPage(c, next, true);
    })
    .post("/sign-out", (c) => {
      signOut(services, c);
      return c.redirect("/", 303);
    });
}
