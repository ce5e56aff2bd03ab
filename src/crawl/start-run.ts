// Wires a run to the network.

import { passingCookieChecks } from "../fetch/cookie-check.js";
import { createFetcher } from "../fetch/fetcher.js";
import type { Fetch, FetcherOptions } from "../fetch/types.js";
import { creditAt } from "../freshness/adaptive.js";
import type { Mode } from "../freshness/request.js";
import type { AuthSettings } from "../site/access-settings.js";
import type { SiteSettings } from "../site/settings.js";
import { originOf } from "../site/url.js";
import type { Run, Workspace } from "./context.js";
import { type Conclusion, type Job, runJob, type Tools } from "./job.js";
import { editedBy } from "./plugins/requests.js";
import type { RunReport } from "./report.js";
import { RobotsByOrigin } from "./robots.js";
import { Trust } from "./trust.js";

async function networkOf({ proxy, ca, auth, sitemaps, renderOrigins }: SiteSettings): Promise<Partial<FetcherOptions>> {
  return {
    proxy: proxy && (await import("../fetch/proxy.js")).createProxy(proxy),
    namedOrigins: [...renderOrigins, ...[...sitemaps, ...(auth?.form ? [auth.form.url] : [])].map(originOf)],
    secureContext: ca === undefined ? undefined : await (await import("../fetch/authority.js")).trustAuthority(ca),
  };
}

async function signIn({ settings, ledger, robots, fetcher }: Run, auth: AuthSettings): Promise<Fetch> {
  const [{ SignedIn }, { OwnOrigins }, { endsSession }] = await Promise.all([
    import("../fetch/sign-in/signed-in.js"),
    import("../fetch/sign-in/origins.js"),
    import("../fetch/sign-in/credentials.js"),
  ]);
  // A link to sign out is passed over like one that robots.txt forbids: with a reason, and as no error.
  const ruling = robots.ruling.bind(robots);
  robots.ruling = (url) => {
    const reason = endsSession(url);
    return reason ? { kind: "disallowed", reason } : ruling(url);
  };
  const signedIn = new SignedIn(fetcher.fetch, auth, new OwnOrigins(settings.startUrls, ledger.memory.homes ?? {}));
  return (request) => signedIn.fetch(request);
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
  const { concurrency, auth, proxy } = settings;
  if ((auth || proxy?.username) && !settings.public) ledger.private = true;
  const fetcher = createFetcher({
    startOrigins,
    publicOrigins: force ? [] : publicOrigins,
    concurrency,
    signal,
    ...(await networkOf(settings)),
  });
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
  // Innermost first. Credentials are added below the plug-ins, to the URL as it is finally requested.
  fetcher.fetch = auth ? await signIn(run, auth) : passingCookieChecks(fetcher.fetch);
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
