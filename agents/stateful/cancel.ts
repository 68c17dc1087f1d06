import cancel from "../cancel-agreeing.js";
import { statefulAgent } from "./agent.js";

const agent = statefulAgent(cancel);

export default agent.run;
export const onWebhook = agent.onWebhook;
