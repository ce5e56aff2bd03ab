import type { RunReport } from "../crawl/report.js";
import type { Sql } from "../store/sql.js";
import { countHeld } from "../store/urls.js";
import type { Directory } from "./directory.js";
import type { Runner } from "./runner.js";

/** Samples the held pages of every site, and crawls those whose pages have come back. */
export async function heal(sql: Sql, directory: Directory, runner: Runner): Promise<RunReport[]> {
  const reports: RunReport[] = [];
  for (const { stored, described } of await directory.all()) {
    if (!stored || !described || (await countHeld(sql, stored.id)) === 0) continue;
    if (await runner.heldPagesAreBack(described)) reports.push(await runner.crawl(described, {}));
  }
  return reports;
}
