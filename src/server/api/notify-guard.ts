import { HTTPException } from "hono/http-exception";
import { bearerOf, type Guard } from "../access.js";

/** The admin token or a site's notify key. It grants the key's site, or `undefined` for all. */
export const notifier: Guard<string | undefined> = {
  security: [{ bearer: [] }],
  async check(c, { backend }) {
    const key = bearerOf(c.req);
    if (await backend.keys.isAdmin(key)) return undefined;
    for (const { name } of await backend.audiences()) if (await backend.keys.allows(key, "notify", name)) return name;
    const message = 'Send the site\'s notify key as "Authorization: Bearer KEY". "freshdex key notify SITE" prints it.';
    throw new HTTPException(401, { message });
  },
};
