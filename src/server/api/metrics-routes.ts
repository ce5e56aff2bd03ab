import { startMetrics } from "../../service/metrics.js";
import { admin } from "../access.js";
import type { Services } from "../context.js";
import type { Api } from "./api.js";

export function addMetricsRoutes(api: Api, { backend }: Services): void {
  const metrics = startMetrics(backend);
  api.add({
    method: "get",
    path: "/metrics",
    name: "metrics",
    summary: "Searches, runs, sites and the process, in Prometheus's text format.",
    guard: admin,
    handle: async ({ c }) => c.body(await metrics.read(), 200, { "content-type": metrics.contentType }),
  });
}
