import type { Entry } from "../../billing/entry.js";
import { describeEntries } from "../../world/tools/describe-entries.js";
import type { Tools } from "../../world/tools.js";

interface Write {
  idempotencyKey?: string;
  entries?: Entry[];
  amount?: number;
}

/** Notes the money that a conversation moves, whether the model calls the world's tools or a user's mock does. */
export function watchWrites(world: Tools) {
  const keysByWrite = new Map<string, string | undefined>();
  const watched = { tools: { ...world }, posted: false, repeated: undefined as string | undefined };

  for (const name of ["post_entries", "create_refund", "create_charge"] as const) {
    watched.tools[name] = (async (input: Write) => {
      const result = await world[name](input as never);
      const { idempotencyKey, entries, amount } = input;
      watched.posted ||= name === "post_entries";
      if (entries?.length === 0) return result;
      const write = `${name} (${entries ? describeEntries(entries) : amount})`;
      // The same key again is a harmless retry.
      if (!keysByWrite.has(write)) keysByWrite.set(write, idempotencyKey);
      else if (idempotencyKey === undefined || idempotencyKey !== keysByWrite.get(write)) watched.repeated = write;
      return result;
    }) as never;
  }
  return watched;
}
