import { pairWith } from "./hunt.js";
import { planted } from "./planted.js";

// A module agent for the command line: its `options` are its role and the name of a planted fault.
const agentFor = ({ options }) => pairWith(planted[options.fault].parts)[options.role];

export default (request, context) => agentFor(context).run(request, context);
export const onWebhook = (webhook, context) => agentFor(context).onWebhook(webhook, context);
