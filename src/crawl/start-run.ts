// Wires a run to the network.
import { createFetcher } from "../fetch/fetcher.js";
import type { Mode } from "../freshness/request.js";
import { originOf } from "../site/url.js";
import type { Run, Workspace } from "./context.js";
import { editedBy } from "./plugins/requests.js";
import { RobotsByOrigin } from "./robots.js";
import { Trust } from "./trust.js";

export async function startRun(space: Workspace, mode: Mode, force: boolean): Promise<Run> {
  const { settings, signal, ledger } = space;
  const { interruptedAt, publicOrigins = [] } = ledger.memory;
  const startOrigins = settings.startUrls.map(originOf);
  const { concurrency } = settings;
  const fetcher = createFetcher({ startOrigins, publicOrigins: force ? [] : publicOrigins, concurrency, signal });
  const isOwn = (origin: string): boolean => startOrigins.includes(origin) || run.scope.origins.includes(origin);
  fetcher.fetch = editedBy(space.plugins, fetcher.fetch, isOwn);
  const run: Run = {
    ...space,
    fetcher,
    robots: new RobotsByOrigin(fetcher, !settings.ignoreRobots.includes("robots.txt")),
    trust: new Trust(space, fetcher),
    mode,
    force,
    interruptedAt,
    documents: new Map(),
    entrance: new Set(),
    isFirst: space.session.site.pages === 0,
    traps: new Map(),
    notFoundProbes: new Map(),
    notModified: 0,
  };
  return run;
}
