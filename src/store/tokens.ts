import { createHash, randomBytes } from "node:crypto";
import { and, eq, gt, isNull, lte } from "drizzle-orm";
import { UsageError } from "../base/usage-error.js";
import { inTransaction, type Store } from "./database.js";
import { type AccessRole, sessions, tokens } from "./service-schema.js";

export type TokenRow = typeof tokens.$inferSelect;

const NAME = /^[\p{L}\p{N}][\p{L}\p{N} ._@'-]{0,63}$/u;
const newSecret = (prefix: string) => `${prefix}_${randomBytes(32).toString("base64url")}`;
// A fast hash is enough: 256 random bits can't be guessed, however cheap each guess is.
const hashOf = (secret: string) => createHash("sha256").update(secret).digest("hex");

/** Returns the secret, which is not stored. A revoked name may be issued again, to rotate its secret. */
export function createToken(store: Store, name: string, roles: AccessRole[], branchesOnly = false): string {
  if (!NAME.test(name)) {
    throw new UsageError(`${JSON.stringify(name)} can't name a token. Use up to 64 letters, digits, spaces and ._@'-`);
  }
  const secret = newSecret("ldt");
  const row = {
    name,
    hash: hashOf(secret),
    roles: [...new Set<AccessRole>(["read", ...roles])],
    branchesOnly,
    createdAt: new Date().toISOString(),
    revokedAt: null,
  };
  inTransaction(store, () => {
    if (listTokens(store).some((token) => token.name === name && !token.revokedAt)) {
      throw new UsageError(`A token named "${name}" exists. Choose another name, or revoke it first.`);
    }
    store.insert(tokens).values(row).onConflictDoUpdate({ target: tokens.name, set: row }).run();
  });
  return secret;
}

export function listTokens(store: Store): TokenRow[] {
  return store.select().from(tokens).orderBy(tokens.name).all();
}

/** Its sessions end with it. */
export function revokeToken(store: Store, name: string): void {
  const live = and(eq(tokens.name, name), isNull(tokens.revokedAt));
  if (store.update(tokens).set({ revokedAt: new Date().toISOString() }).where(live).run().changes === 0) {
    throw new UsageError(`This database has no live token named "${name}". List them with: ledgerdiff token list`);
  }
}

function liveToken(store: Store, hash: string): TokenRow | undefined {
  return store
    .select()
    .from(tokens)
    .where(and(eq(tokens.hash, hash), isNull(tokens.revokedAt)))
    .get();
}

export function findToken(store: Store, secret: string): TokenRow | undefined {
  return liveToken(store, hashOf(secret));
}

export function createSession(store: Store, token: TokenRow, expiresAt: Date): string {
  const secret = newSecret("lds");
  store.delete(sessions).where(lte(sessions.expiresAt, new Date().toISOString())).run();
  store
    .insert(sessions)
    .values({ hash: hashOf(secret), tokenHash: token.hash, expiresAt: expiresAt.toISOString() })
    .run();
  return secret;
}

export function findSessionToken(store: Store, secret: string): TokenRow | undefined {
  const current = and(eq(sessions.hash, hashOf(secret)), gt(sessions.expiresAt, new Date().toISOString()));
  const session = store.select().from(sessions).where(current).get();
  return session && liveToken(store, session.tokenHash);
}

export function deleteSession(store: Store, secret: string): void {
  store
    .delete(sessions)
    .where(eq(sessions.hash, hashOf(secret)))
    .run();
}
