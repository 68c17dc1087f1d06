import { withSteps } from "../life/steps.js";
import { lifeFeature } from "./define.js";

export const pauses = lifeFeature("pauses", {
  isIn: ({ steps }) => steps.some(({ operation }) => operation === "pause" || operation === "resume"),
  moves: {
    pause: (draft) => (draft.pending?.interval ? undefined : { operation: "pause" }),
    resume: () => ({ operation: "resume" }),
  },
  remove: (life) => [
    withSteps(life, (step) => (step.operation === "pause" || step.operation === "resume" ? undefined : step)),
  ],
});
