// Wires a run to the network.

import { createFetcher } from "../fetch/fetcher.js";
import { admitted, networkOf } from "../fetch/sign-in/access.js";
import { creditAt } from "../freshness/adaptive.js";
import type { Mode } from "../freshness/request.js";
import { originOf } from "../site/url.js";
import type { Run, Workspace } from "./context.js";
import { type Conclusion, type Job, runJob, type Tools } from "./job.js";
import { editedBy } from "./plugins/requests.js";
import type { RunReport } from "./report.js";
import { RobotsByOrigin } from "./robots.js";
import { Trust } from "./trust.js";

/** A link to sign out is passed over like one that robots.txt forbids: with a reason, and as no error. */
async function keepSignedIn({ robots }: Run): Promise<void> {
  const { endsSession } = await import("../fetch/sign-in/credentials.js");
  const ruling = robots.ruling.bind(robots);
  robots.ruling = (url) => {
    const reason = endsSession(url);
    return reason ? { kind: "disallowed", reason } : ruling(url);
  };
}

async function renderPages(run: Run): Promise<void> {
  const { fetcher, signal } = run;
  const [{ Renderer }, { pageGate }, { decodeText }] = await Promise.all([
    import("../fetch/render/renderer.js"),
    import("./page-gate.js"),
    import("../extract/decode.js"),
  ]);
  const renderer = await Renderer.start(fetcher.fetch, { gate: pageGate(run), decode: decodeText, signal });
  const { close } = fetcher;
  fetcher.fetch = renderer.fetch;
  fetcher.close = () => close().finally(renderer.close);
}

async function startRun(space: Workspace, mode: Mode, force: boolean): Promise<Run> {
  const { settings, signal, ledger } = space;
  const { interruptedAt, publicOrigins = [] } = ledger.memory;
  const startOrigins = settings.startUrls.map(originOf);
  const { auth, proxy } = settings;
  if ((auth || proxy?.username) && !settings.public) ledger.private = true;
  const fetcher = createFetcher({ ...(await networkOf(settings)), publicOrigins: force ? [] : publicOrigins, signal });
  const isOwn = (origin: string): boolean => startOrigins.includes(origin) || run.scope.origins.includes(origin);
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
    notified: new Set(),
    budget: creditAt(ledger.memory.credit, settings.adaptive.requestsPerDay, space.startedAt),
    due: new Map(),
    delisted: new Set(),
    notModified: 0,
  };
  if (auth) await keepSignedIn(run);
  // Innermost first. Credentials are added below the plug-ins, to the URL as it is finally requested.
  fetcher.fetch = await admitted(fetcher.fetch, settings, ledger.memory.homes);
  fetcher.fetch = editedBy(space.plugins, fetcher.fetch, isOwn);
  if (settings.render && mode !== "none") await renderPages(run);
  return run;
}

/** A job that makes requests. */
export function runOnline(
  tools: Tools,
  job: Job,
  mode: Mode,
  force: boolean,
  work: (run: Run) => Promise<Conclusion>,
): Promise<RunReport> {
  return runJob(tools, job, async (space, traffic) => {
    const run = await startRun(space, mode, force);
    try {
      return await work(run);
    } finally {
      Object.assign(traffic, run.fetcher.totals, { notModified: run.notModified });
      await run.fetcher.close();
    }
  });
}
