import type { Context, MiddlewareHandler } from "hono";
import { isLoopback } from "../../adapters/http/loopback.js";
import { findToken, type TokenRow } from "../../store/tokens.js";
import { refusal } from "../problem.js";
import type { Services } from "../services.js";
import type { AppEnv, Principal } from "./principal.js";
import { sessionToken } from "./session.js";

/** Turns away other sites' pages, and settles who is asking. What they may do is up to each route. */
export function guard(services: Services): MiddlewareHandler<AppEnv> {
  return (c, next) => {
    const url = new URL(c.req.url);
    // A page can point its own name at 127.0.0.1, but its requests still carry that name.
    if (!services.tokensRequired && !isLoopback(url.hostname)) {
      throw refusal(
        403,
        `This service answers only to localhost, not "${url.host}". Set service.publicUrl to share it.`,
      );
    }
    if (!["GET", "HEAD"].includes(c.req.method) && isCrossSite(c, url, services.config.service.publicUrl)) {
      throw refusal(403, "This request came from another site's page. Make it from the service's own pages.");
    }
    c.set("principal", identify(services, c));
    return next();
  };
}

/** Browsers send these headers with every request that changes something, and a page can't forge or drop them. */
function isCrossSite(c: Context, url: URL, publicUrl: string | undefined): boolean {
  const site = c.req.header("Sec-Fetch-Site");
  if (site) return site !== "same-origin";
  const origin = c.req.header("Origin");
  if (!origin) return false;
  return ![url.origin, `https://${url.host}`, publicUrl && new URL(publicUrl).origin].includes(origin);
}

const bearerOf = (c: Context) => c.req.header("Authorization")?.match(/^Bearer\b\s*(.*)$/i)?.[1];
const noSuchToken = () => refusal(401, 'That token is unknown or revoked. Make one with: "ledgerdiff token create".');

function liveTokenOf(services: Services, c: Context): TokenRow | undefined {
  const bearer = bearerOf(c);
  return bearer ? findToken(services.store, bearer) : sessionToken(services, c);
}

/** For a request that lasts: whether the token or the session that it came with has ended since. */
export function hasLostAccess(services: Services, c: Context<AppEnv>): boolean {
  return c.get("principal")?.authenticated === true && !liveTokenOf(services, c);
}

export function checkStillHasAccess(services: Services, c: Context<AppEnv>): void {
  if (hasLostAccess(services, c)) throw noSuchToken();
}

function identify(services: Services, c: Context): Principal | undefined {
  const token = liveTokenOf(services, c);
  if (token) return { name: token.name, roles: token.roles, branchesOnly: token.branchesOnly, authenticated: true };
  if (bearerOf(c)) throw noSuchToken();
  // A proxy on this machine makes the whole network look local.
  const proxied = ["Forwarded", "X-Forwarded-For", "X-Real-IP"].some((name) => c.req.header(name));
  if (services.tokensRequired || proxied) return undefined;
  // A second approval means nothing if the first person has no name.
  const { secondApproval } = services.config.service;
  const roles: Principal["roles"] = secondApproval ? ["read", "trigger"] : ["read", "trigger", "rule"];
  return { name: "local", roles, authenticated: false, branchesOnly: false };
}
