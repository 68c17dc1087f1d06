import { Listener } from "../../../agents/stateful/listener.js";
import { Operation } from "../../../agents/stateful/operation.js";

export const base = { operation: Operation.prototype, listener: Listener.prototype };

/**
 * The bundled agent with some of its methods replaced. `faults` is how many are left after shrinking. Methods that
 * remember something come from a function, which gives each process a memory of its own.
 */
function plant(part, property, methods, faults = 1) {
  function parts() {
    const Variant = class extends base[part].constructor {};
    Object.assign(Variant.prototype, typeof methods === "function" ? methods() : methods);
    return { [part]: Variant };
  }
  return { property, faults, parts };
}

export const inListener = (property, methods, faults?) => plant("listener", property, methods, faults);
export const inOperation = (property, methods, faults?) => plant("operation", property, methods, faults);

/** Writes that do nothing but put what follows past the reach of the fixed schedules. */
export async function audit({ tools }, lines) {
  for (let line = 0; line < lines; line++) await tools.put_record({ key: `audit-${line}` });
}

/**
 * Books a fee in a way that survives any crash, and not a race. Only the first of two copies writes the audit, so the
 * two don't reach the gap together by taking turns.
 */
export async function looksThenPosts({ tools }, memo, auditLines) {
  if ((await tools.insert_record({ key: `audited:${memo}` })).inserted) await audit({ tools }, auditLines);
  if ((await tools.list_postings()).some(({ entries }) => entries[0].memo === memo)) return;
  const entries = [
    { account: "deferred_revenue", debit: 1, memo },
    { account: "revenue", credit: 1, memo },
  ];
  await tools.post_entries({ entries });
}
