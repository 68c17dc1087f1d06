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
