import { startDueRuns } from "../../src/server/schedules.js";
import { openJobs } from "../../src/store/jobs.js";
import { anApp, aProject } from "../support/service.js";

export const withNight = (night) => aProject({ service: { schedules: { night } } });

export async function aNight(night = { cron: "30 2 * * *", timeZone: "Europe/Berlin" }) {
  const app = await anApp(withNight(night));
  /** The runs that are waiting after the schedule has been looked at, at this time. */
  const at = async (time) => {
    await startDueRuns(app.services, new Date(time));
    return openJobs(app.store).map((job) => job.runId);
  };
  return { ...app, at };
}
