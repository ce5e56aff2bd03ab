import { parseHttpDate } from "../fetch/http-date.js";
import type { ReindexRules } from "../site/settings.js";
import { DAY_MS } from "./guard.js";
import type { UrlRecord } from "./record.js";

export const MODES = ["full", "minimal", "none", "adaptive"] as const;
export type Mode = (typeof MODES)[number];

export type RequestPlan = { action: "conditional" | "unconditional" } | { action: "from-store"; reason?: string };

export interface RequestContext {
  mode: Mode;
  force: boolean;
  rules: ReindexRules;
  /** Links from a start URL. */
  distance: number;
  /** In an adaptive run: whether, and how, the URL has been chosen for a request. */
  due: "conditional" | "unconditional" | undefined;
  /** The extractor or the settings have changed since the record was read. */
  stale: boolean;
  /** When the run began that this one resumes. */
  interruptedAt: number | undefined;
  now: number;
}

const SAMPLE_CYCLE_MS = 100 * DAY_MS;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const RESUME_WITHIN_MS = DAY_MS / 4;

/**
 * Whether the page's turn in the rolling sample has come since its copy was last compared with a download.
 * Each page has a fixed moment in every 100 days. Steps of the golden ratio spread any run of ids evenly over them.
 */
export function isSampled({ id, verifiedAt }: Pick<UrlRecord, "id" | "verifiedAt">, now: number): boolean {
  const turns = (at: number): number => Math.floor(at / SAMPLE_CYCLE_MS + id * GOLDEN_RATIO);
  return verifiedAt !== null && turns(now) > turns(verifiedAt);
}

/** Rule a. Why a known page is not due to be reindexed, or null if it is. */
function notDue(record: UrlRecord, { indexingIntervalDays: days }: ReindexRules, now: number): string | null {
  if (days === 0 || !record.copy || record.indexedAt === null || now - record.indexedAt >= days * DAY_MS) return null;
  const due = new Date(record.indexedAt + days * DAY_MS).toISOString();
  return `it is not due until ${due} (rule a: indexingIntervalDays is ${days})`;
}

export interface Download {
  lastModified: string | undefined;
  size: number;
}

/** Why the owner's reindex rules keep the old copy of a page that has changed, or null if they do not. */
export function waiver(record: UrlRecord, download: Download, rules: ReindexRules, now: number): string | null {
  const early = notDue(record, rules, now);
  if (early || isSampled(record, now)) return early;
  // Last-Modified has whole seconds, and "equal" means reindex.
  const indexedAt = Math.floor((record.indexedAt ?? 0) / 1000) * 1000;
  const usesDate = rules.policy === "modified-date" && !rules.ignoreLastModifiedDate;
  if (usesDate && (parseHttpDate(download.lastModified) ?? now) < indexedAt) {
    return "its Last-Modified is older than when it was last indexed (rule b: the policy is modified-date)";
  }
  if (rules.useFileSizeToIdentifyChange && download.size === record.size) {
    return "its size is the same as when it was last indexed (rule c: useFileSizeToIdentifyChange is set)";
  }
  return null;
}

function wasFetched({ verdict }: UrlRecord): boolean {
  return verdict === "page" || verdict === "redirect" || verdict === "noindex" || verdict === "unreadable";
}

/** Whether to ask the site about a URL, and how. */
export function planRequest(record: UrlRecord, context: RequestContext): RequestPlan {
  const { mode, rules, distance, interruptedAt, now } = context;
  if (mode === "none") return { action: "from-store" };
  // No copy is kept of a page that is not indexed, so only the site can say what the new settings make of it.
  const needsBody = context.stale && record.verdict === "noindex";
  if (mode === "minimal" && distance > 1 && wasFetched(record) && !needsBody) return { action: "from-store" };
  if (mode === "adaptive" && !context.due) return { action: "from-store" };
  // A stand-in for a held page may carry a later date than the real one, which a 304 would then hide.
  if (context.force || record.hold || needsBody) return { action: "unconditional" };

  const early = distance > 0 && record.verdict === "page" && notDue(record, rules, now);
  if (early) return { action: "from-store", reason: early };
  if (context.due === "unconditional") return { action: "unconditional" };
  if ((record.etag || record.lastModified) && !rules.ignoreLastModifiedDate) return { action: "conditional" };
  const checkedAt = record.checkedAt ?? -Infinity;
  const justFetched = interruptedAt !== undefined && checkedAt >= interruptedAt && now - checkedAt < RESUME_WITHIN_MS;
  const resumes = justFetched && record.verdict === "page" && !record.failed && distance > 0;
  return { action: resumes ? "from-store" : "unconditional" };
}
