import { DAY_MS } from "./guard.js";
import type { UrlRecord } from "./record.js";

export interface RequestPlan {
  action: "conditional" | "unconditional" | "from-store";
  /** Why it is not the usual conditional request. */
  reason?: string;
}

export interface RequestContext {
  force: boolean;
  /** The signature that the record would have if it were extracted now. */
  signature: string;
  /** When the run began that this one resumes. */
  interruptedAt: number | undefined;
  isStart: boolean;
  now: number;
}

/** Whether to ask the site about a URL, and how. */
export function planRequest(record: UrlRecord, context: RequestContext): RequestPlan {
  if (context.force) return { action: "unconditional", reason: "the run was forced" };
  // A stand-in page may carry a later date than the real one, which a 304 would then hide.
  if (record.hold) return { action: "unconditional", reason: "it was held" };
  if (record.verdict === "noindex" && record.signature !== context.signature) {
    return { action: "unconditional", reason: "the settings changed, and no copy of it is kept" };
  }
  if (record.etag || record.lastModified) return { action: "conditional" };
  const { interruptedAt, now } = context;
  const checkedAt = record.checkedAt ?? -Infinity;
  const justFetched = interruptedAt !== undefined && checkedAt >= interruptedAt && now - checkedAt < DAY_MS / 4;
  if (justFetched && record.verdict === "page" && !record.failed && !context.isStart) {
    return { action: "from-store", reason: "the interrupted run that this one resumes had fetched it" };
  }
  return { action: "unconditional" };
}
