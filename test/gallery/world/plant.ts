import { Listener } from "../../../agents/stateful/listener.js";
import { Operation } from "../../../agents/stateful/operation.js";

export const base = { operation: Operation.prototype, listener: Listener.prototype };

/** The bundled agent with some of its methods replaced. `faults` is the fewest that can show the mistake. */
function plant(part, property, methods, faults = 1) {
  const Variant = class extends base[part].constructor {};
  Object.assign(Variant.prototype, methods);
  return { property, faults, parts: { [part]: Variant } };
}

export const inListener = (property, methods, faults?) => plant("listener", property, methods, faults);
export const inOperation = (property, methods, faults?) => plant("operation", property, methods, faults);
