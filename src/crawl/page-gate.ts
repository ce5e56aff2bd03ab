import type { Gate } from "../fetch/render/resources.js";
import { originOf } from "../site/url.js";
import type { Run } from "./context.js";

/** The scope rules for what a rendered page loads. Folder and `include` do not apply: scripts live outside them. */
export function pageGate(run: Run): Gate {
  const robotsLoading = new Map<string, Promise<void>>();
  return async (url, pageUrl) => {
    const origin = originOf(url);
    const isOwn = origin === originOf(pageUrl) || run.scope.origins.includes(origin);
    if (!isOwn && !run.settings.renderOrigins.includes(origin)) {
      return { kind: "blocked", reason: `it is on another origin. To load it, add ${origin} to renderOrigins` };
    }
    const excluded = isOwn && run.scope.excludesByPattern(url);
    if (excluded) return { kind: "blocked", reason: excluded };
    if (!robotsLoading.has(origin)) robotsLoading.set(origin, run.robots.load(origin));
    await robotsLoading.get(origin);
    const ruling = run.robots.ruling(url);
    if (ruling?.kind === "failure") return { kind: "failure", cause: "render", message: ruling.reason };
    return ruling && { kind: "blocked", reason: ruling.reason };
  };
}
