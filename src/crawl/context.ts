import type { Fetcher } from "../fetch/types.js";
import type { Mode } from "../freshness/request.js";
import type { Scope } from "../site/scope.js";
import type { SiteSettings } from "../site/settings.js";
import type { Session } from "../store/session.js";
import type { Graph, Node } from "./graph.js";
import type { Ledger } from "./ledger.js";
import type { Pages } from "./pages.js";
import type { Listed } from "./plugins/chain.js";
import type { PluginHost } from "./plugins/host.js";
import type { ReadPool } from "./read-pool.js";
import type { ReportedTrap } from "./report.js";
import type { RobotsByOrigin } from "./robots.js";
import type { Trust } from "./trust.js";

/** The stored site, open for change. Enough for work that makes no request. */
export interface Workspace {
  settings: SiteSettings;
  session: Session;
  graph: Graph;
  ledger: Ledger;
  pages: Pages;
  pool: ReadPool;
  plugins: PluginHost;
  /** Follows `ledger.memory.homes`, which a first crawl fills in. */
  scope: Scope;
  /** Aborted when the run is stopped or can no longer write. */
  signal: AbortSignal;
  /** Notified URLs that are being fetched now. */
  beingNotified: Map<Node, Promise<void>>;
  startedAt: number;
  now: () => number;
}

export interface Run extends Workspace {
  fetcher: Fetcher;
  robots: RobotsByOrigin;
  trust: Trust;
  mode: Mode;
  force: boolean;
  /** What the site's source plug-ins list in this run. */
  documents: Map<Node, Listed>;
  /** When the run began that this one resumes. */
  interruptedAt: number | undefined;
  /** The start URLs and their redirects: requested whatever the scope says. */
  entrance: Set<Node>;
  /** The site had no pages when the run began. */
  isFirst: boolean;
  /** By the exclude pattern that would end each. */
  traps: Map<string, ReportedTrap>;
  /** The exact gists that URLs which cannot exist have shown. */
  notFoundProbes: Map<string, Promise<string | null | undefined>>;
  /** Fetched for a notification during this run, which must not sweep them. */
  notified: Set<Node>;
  /** The requests that an adaptive run may make, and the known URLs that it has chosen. */
  budget: number;
  due: Map<Node, "conditional" | "unconditional">;
  /** URLs that a sitemap has just stopped listing. */
  delisted: Set<Node>;
  notModified: number;
}
