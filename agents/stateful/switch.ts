import switchPlan from "../switch.js";
import { statefulAgent } from "./agent.js";

const agent = statefulAgent(switchPlan);

export default agent.run;
export const onWebhook = agent.onWebhook;
