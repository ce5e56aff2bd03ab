import { HTTPException } from "hono/http-exception";
import type { SiteKeyUse } from "../../service/keys.js";
import { bearerOf, type Guard } from "../access.js";

/** The admin token or a site's key, also for a public site. It grants the key's site, or `undefined` for all. */
export function siteKey(use: SiteKeyUse): Guard<string | undefined> {
  return {
    security: [{ bearer: [] }],
    async check(c, { backend }) {
      const key = bearerOf(c.req);
      if (await backend.keys.isAdmin(key)) return undefined;
      for (const { name } of await backend.audiences()) if (await backend.keys.allows(key, use, name)) return name;
      const message = `Send the site's ${use} key as "Authorization: Bearer KEY". "freshdex key ${use} SITE" prints it.`;
      throw new HTTPException(401, { message });
    },
  };
}
