import { UsageError } from "../errors.js";
import { ensureKey, findKey, isSameKey, type KeyUse } from "../store/keys.js";
import type { Sql } from "../store/sql.js";
import type { Directory } from "./directory.js";

type SiteKeyUse = Exclude<KeyUse, "admin">;

const NO_SITE = 0;

/** The admin token opens everything; a site's key opens one use of one site. */
export class Keys {
  readonly #sql: Sql;
  readonly #directory: Directory;

  constructor(sql: Sql, directory: Directory) {
    this.#sql = sql;
    this.#directory = directory;
  }

  async admin({ renew = false } = {}): Promise<string> {
    const given = process.env.FRESHDEX_ADMIN_TOKEN;
    if (given && renew) throw new UsageError("--renew: the token comes from FRESHDEX_ADMIN_TOKEN. Change it there.");
    return given || ensureKey(this.#sql, "admin", NO_SITE, renew);
  }

  /** Makes the admin token if there is none, and gives it only then. */
  async createAdmin(): Promise<string | undefined> {
    return (await this.#findAdmin()) ? undefined : this.admin();
  }

  /** Made on first use. `renew` makes another, and ends the old one. */
  async forSite(use: SiteKeyUse, site?: string, { renew = false } = {}): Promise<string> {
    const { name, stored } = await this.#directory.one(site);
    if (!stored) throw new UsageError(`site: ${name} has not been crawled yet. Crawl it first.`);
    return ensureKey(this.#sql, use, stored.id, renew);
  }

  async isAdmin(key: string | undefined): Promise<boolean> {
    if (!key) return false;
    return isSameKey(key, await this.#findAdmin());
  }

  async allows(key: string | undefined, use: SiteKeyUse, site: string): Promise<boolean> {
    if (!key) return false;
    const stored = (await this.#directory.all()).find(({ name }) => name === site)?.stored;
    return (stored !== undefined && isSameKey(key, await findKey(this.#sql, use, stored.id))) || this.isAdmin(key);
  }

  async #findAdmin(): Promise<string | undefined> {
    return process.env.FRESHDEX_ADMIN_TOKEN || findKey(this.#sql, "admin", NO_SITE);
  }
}
