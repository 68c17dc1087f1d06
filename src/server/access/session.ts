import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { createSession, deleteSession, findSessionToken, findToken, type TokenRow } from "../../store/tokens.js";
import type { Services } from "../services.js";

const COOKIE = "ledgerdiff_session";
const SESSION_SECONDS = 14 * 24 * 3600;

/** Trades a token for a session cookie. False if the token is unknown or revoked. */
export function signIn({ store, config }: Services, c: Context, secret: string): boolean {
  const token = findToken(store, secret.trim());
  if (!token) return false;
  const session = createSession(store, token, new Date(Date.now() + SESSION_SECONDS * 1000));
  const secure = (config.service.publicUrl ?? c.req.header("Origin"))?.startsWith("https:");
  // Lax, so that a link in a notification opens signed in.
  setCookie(c, COOKIE, session, { httpOnly: true, sameSite: "Lax", secure, path: "/", maxAge: SESSION_SECONDS });
  return true;
}

export function signOut({ store }: Services, c: Context): void {
  const session = deleteCookie(c, COOKIE, { path: "/" });
  if (session) deleteSession(store, session);
}

export function sessionToken({ store }: Services, c: Context): TokenRow | undefined {
  const session = getCookie(c, COOKIE);
  return session ? findSessionToken(store, session) : undefined;
}
