import type { AgentRequest, Entry, Webhook, WorldContext } from "ledgerdiff";
import { Listener } from "./listener.js";
import { Operation } from "./operation.js";

/** Makes an agent that moves money out of one that only works out entries. It refunds a credit to the card. */
export function statefulAgent<Request extends AgentRequest>(
  price: (request: Request) => Entry[],
  { operation: OperationClass = Operation, listener: ListenerClass = Listener } = {},
) {
  function operationFor(request: AgentRequest, context: WorldContext): Operation {
    const entries = price(request as Request).map((line) =>
      line.account === "customer_balance" ? { ...line, account: "cash" } : line,
    );
    return new OperationClass(request, entries, context);
  }

  return {
    run: (request: AgentRequest, context: WorldContext) => operationFor(request, context).run(),
    onWebhook(webhook: Webhook, context: WorldContext): Promise<number> {
      const operation = async () => operationFor(await context.tools.get_subscription(), context);
      return new ListenerClass(context, operation).receive(webhook);
    },
  };
}
