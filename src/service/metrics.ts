import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { RunReport } from "../crawl/report.js";
import type { SiteStatus } from "./status.js";

interface Measured {
  onSearch(listener: (durationMs: number) => void): void;
  onReport(listener: (report: RunReport) => void): void;
  status(): Promise<SiteStatus[]>;
}

const SEARCH_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5];

const SITE_GAUGES: [name: string, help: string, value: (site: SiteStatus) => number][] = [
  ["pages", "Searchable pages.", ({ pages }) => pages],
  ["held_pages", "Pages whose removal is held.", ({ held }) => held],
  ["queued_notifications", "Notified URLs that are waiting.", ({ queued }) => queued],
  ["crawling", "1 while a run has the site.", ({ crawling }) => Number(crawling)],
  [
    "fresh_as_of_timestamp_seconds",
    "When the latest complete full run began; 0 if there has been none.",
    ({ freshAsOf }) => (freshAsOf ? Date.parse(freshAsOf) / 1000 : 0),
  ],
];

/** Counts what this instance does from now on. The gauges come from the store, so they cover other processes too. */
export function startMetrics(freshdex: Measured): { contentType: string; read(): Promise<string> } {
  const register = new Registry();
  collectDefaultMetrics({ register });
  const describe = (name: string, help: string, ...labelNames: string[]) => {
    return { name: `freshdex_${name}`, help, labelNames, registers: [register] };
  };

  const searches = new Counter(describe("searches_total", "Searches answered."));
  const latency = new Histogram({
    ...describe("search_duration_seconds", "The time that a search takes."),
    buckets: SEARCH_SECONDS,
  });
  freshdex.onSearch((durationMs) => {
    searches.inc();
    latency.observe(durationMs / 1000);
  });

  const runs = new Counter(describe("runs_total", "Runs that have ended.", "site", "mode", "outcome"));
  const changes = new Counter(describe("page_changes_total", "Pages that runs have changed.", "site", "change"));
  const requests = new Counter(describe("crawl_requests_total", "Requests that runs have made.", "site"));
  const bytes = new Counter(describe("crawl_bytes_total", "Body bytes that runs have downloaded.", "site"));
  freshdex.onReport((report) => {
    const { site, mode, outcome } = report;
    runs.inc({ site, mode, outcome });
    for (const change of ["added", "updated", "removed"] as const) changes.inc({ site, change }, report[change]);
    requests.inc({ site }, report.requests);
    bytes.inc({ site }, report.bytes);
  });

  const gauges = SITE_GAUGES.map(([name, help, value]) => ({ gauge: new Gauge(describe(name, help, "site")), value }));
  return {
    contentType: register.contentType,
    async read() {
      const sites = await freshdex.status();
      for (const { gauge, value } of gauges) {
        gauge.reset();
        for (const site of sites) gauge.set({ site: site.name }, value(site));
      }
      return register.metrics();
    },
  };
}
