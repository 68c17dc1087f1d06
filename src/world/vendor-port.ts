import type { VendorPort } from "./handlers.js";
import type { Stage } from "./stage.js";
import { copy } from "./tools/define.js";

export function vendorPort(stage: Stage): VendorPort {
  const { world, attemptId } = stage;
  return {
    attemptId,
    request: world.request,
    call: (call, commit) => stage.vendorCall(call, commit),
    declines: () => world.injector.declines(),
    emit: (type, object, envelope) => world.emit(type, copy(object), envelope),
    move: (movement) => world.movements.push(movement),
    setSubscription(words) {
      world.subscriptionWords = words;
    },
  };
}
