import type { Job, Tools } from "./job.js";
import { Lane } from "./lane.js";
import type { RunReport } from "./report.js";
import { runOnline } from "./start-run.js";

/** A crawl that wants the site waits for a brief job, so one must not last. */
const LONGEST_MS = 2_000;

/** Takes the site's notifications when no run is there to take them. It loads only the records that it needs. */
export function takeNotifications(tools: Tools, job: Job): Promise<RunReport> {
  return runOnline(tools, { ...job, brief: true }, "minimal", false, async (run) => {
    await Promise.all(run.scope.origins.map((origin) => run.robots.load(origin)));
    await run.graph.fetchUrls(run.settings.startUrls);
    await new Lane(run, tools.bell).drain(LONGEST_MS);
    return { outcome: "complete", message: "The notified URLs were fetched." };
  });
}
