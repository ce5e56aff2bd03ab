/** Below this many pages, rewriting the index takes a moment, so erased words never linger in it. */
const SMALL_SITE_PAGES = 2_000;
const CHURN_SHARE = 0.1;

/** `churn` counts the documents written or deleted since the index was last compacted. */
export function needsCompaction(churn: number, pages: number, removed: number): boolean {
  return churn > 0 && (churn >= pages * CHURN_SHARE || (removed > 0 && pages <= SMALL_SITE_PAGES));
}
