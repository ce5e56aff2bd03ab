import { messageOf } from "../../errors.js";
import { BY_OWNER, type Lease, type Locks } from "../locks.js";
import type { Sql } from "../sql.js";

const RENEW_MS = 2_000;
/** By the database's clock, so that the workers' clocks need not agree. */
const UNTIL = "clock_timestamp() + interval '15 seconds'";

/** Locks that run out unless renewed, so that a dead or frozen worker's site is soon free. Its token then fences it. */
export class Leases implements Locks {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
  }

  async take(siteId: number, holder: string): Promise<Lease | { heldBy: string }> {
    const [taken] = await this.#sql.all<{ token: number }>(
      `WITH lease AS (
         INSERT INTO leases SELECT id, lock_token + 1, ?, ${UNTIL}, false FROM sites WHERE id = ?
         ON CONFLICT (site_id) DO UPDATE
         SET token = greatest(excluded.token, leases.token + 1), holder = excluded.holder, until = excluded.until, stop = false
         WHERE leases.until < clock_timestamp() RETURNING site_id, token
       )
       UPDATE sites SET lock_token = lease.token FROM lease WHERE id = lease.site_id RETURNING lease.token`,
      holder,
      siteId,
    );
    if (!taken) return { heldBy: (await this.holder(siteId)) ?? "a run that has just ended" };

    const { token } = taken;
    const ended = new AbortController();
    const set = (until: string): Promise<{ stop: boolean }[]> =>
      this.#sql.all(
        `UPDATE leases SET until = ${until} WHERE site_id = ? AND token = ? AND until > 'epoch' RETURNING stop`,
        siteId,
        token,
      );
    const renew = async (): Promise<void> => {
      const [lease] = await set(UNTIL);
      if (!lease || lease.stop) ended.abort(lease ? BY_OWNER : undefined);
    };
    // While the database is away nobody else can take the lease either, and the next renewal tells.
    const timer = setInterval(() => renew().catch(messageOf), RENEW_MS).unref();
    const release = async (): Promise<void> => {
      clearInterval(timer);
      await set("'epoch'").catch(messageOf);
    };
    return { token, signal: ended.signal, release };
  }

  async holder(siteId: number): Promise<string | null> {
    const [lease] = await this.#sql.all<{ holder: string }>(
      "SELECT holder FROM leases WHERE site_id = ? AND until > clock_timestamp()",
      siteId,
    );
    return lease?.holder ?? null;
  }

  async askToStop(siteId: number): Promise<boolean> {
    return (
      (
        await this.#sql.all(
          "UPDATE leases SET stop = true WHERE site_id = ? AND until > clock_timestamp() RETURNING 1",
          siteId,
        )
      ).length > 0
    );
  }
}
