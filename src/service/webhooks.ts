import { setTimeout } from "node:timers/promises";
import type { RunReport } from "../crawl/report.js";
import { messageOf } from "../errors.js";
import type { SiteSettings } from "../site/settings.js";
import { originOf } from "../site/url.js";
import { VERSION } from "../version.js";

type Webhook = SiteSettings["webhooks"][number];
type WebhookEvent = Webhook["events"][number];

const TIMEOUT_MS = 5_000;
const RETRY_DELAYS_MS = [500, 2_000];

/** Adaptive runs come every few minutes, so they speak only of news. */
export function eventsOf(report: RunReport, previous: RunReport | undefined): WebhookEvent[] {
  if (report.outcome === "locked") return [];
  const routine = report.mode === "adaptive";
  const events: WebhookEvent[] = [];
  if (report.outcome !== "complete") {
    if (!routine || previous?.outcome === "complete") events.push("run.failed");
  } else if (!routine || report.added + report.updated + report.removed > 0) events.push("run.finished");
  if (report.held > (routine ? (previous?.held ?? 0) : 0)) events.push("removals.held");
  return events;
}

/** Gives what went wrong, or null. A webhook's URL is often its secret, so only its origin is named. */
async function deliver(url: string, body: string): Promise<string | null> {
  for (let tries = 0; ; tries++) {
    const problem = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": `Freshdex/${VERSION}` },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).then(
      async (response) => {
        await response.body?.cancel();
        return response.ok ? null : `HTTP ${response.status}`;
      },
      (error: Error) => messageOf(error.cause ?? error),
    );
    const delayMs = RETRY_DELAYS_MS[tries];
    if (problem === null || delayMs === undefined)
      return problem && `the webhook at ${originOf(url)} failed: ${problem}`;
    await setTimeout(delayMs);
  }
}

/** Gives the deliveries that failed. */
export async function callWebhooks(
  webhooks: readonly Webhook[],
  events: WebhookEvent[],
  report: RunReport,
): Promise<string[]> {
  const deliveries = webhooks.flatMap(({ url, events: wanted }) =>
    events
      .filter((event) => wanted.includes(event))
      .map((event) => deliver(url, JSON.stringify({ event, site: report.site, report }))),
  );
  return (await Promise.all(deliveries)).flatMap((problem) => problem ?? []);
}
