import * as z from "zod";
import type { World } from "../world.js";
import { defineTool, toJson } from "./define.js";

const key = z.string().min(1).max(1000);
const value = z.unknown().optional().describe("Any JSON value.");
/** The request's id is long, and changes as a case is shrunk. */
const asked = (input: { key: string }, world: World) =>
  `"${world.scrub(input.key).replace(world.first.request.id, "<id>")}"`;

/** Version 0 is a key that has no record. */
function read(world: World, key: string): { value: unknown; version: number } {
  const record = world.records.get(key);
  return { value: record ? JSON.parse(record.json) : null, version: record?.version ?? 0 };
}

function write(world: World, key: string, value: unknown, ifVersion: number | undefined): boolean {
  const version = world.records.get(key)?.version ?? 0;
  if (ifVersion !== undefined && ifVersion !== version) return false;
  world.records.set(key, { json: toJson(value), version: version + 1 });
  return true;
}

export const storeTools = {
  get_record: defineTool({
    description: "Reads a record from the durable store. With none, the value is null and the version 0.",
    access: "read",
    input: z.object({ key }),
    handler: ({ key }, world) => read(world, key),
    asked,
    told: ({ version }) => (version ? "found" : "none"),
  }),
  insert_record: defineTool({
    description: "Writes a record unless its key is taken, as a unique constraint would. Returns what is stored.",
    access: "write",
    input: z.object({ key, value }),
    handler: ({ key, value }, world) => ({ inserted: write(world, key, value, 0), ...read(world, key) }),
    asked,
    told: ({ inserted }) => (inserted ? "" : "already there"),
  }),
  put_record: defineTool({
    description: "Writes a record; with ifVersion, only if it is still at that version. Returns what is stored.",
    access: "write",
    input: z.object({ key, value, ifVersion: z.int().nonnegative().optional() }),
    handler: ({ key, value, ifVersion }, world) => ({
      written: write(world, key, value, ifVersion),
      ...read(world, key),
    }),
    asked,
    told: ({ written }) => (written ? "" : "its version has changed"),
  }),
  delete_record: defineTool({
    description: "Deletes a record, if there is one.",
    access: "write",
    input: z.object({ key }),
    handler: ({ key }, world) => ({ deleted: world.records.delete(key) }),
    asked,
  }),
};
