import { HTTPException } from "hono/http-exception";
import * as z from "zod/mini";
import { LIMITS } from "../../limits.js";
import type { Submission } from "../../service/indexnow.js";
import { anyone } from "../access.js";
import type { Exchange, Services } from "../context.js";
import type { Api } from "./api.js";
import { notifier } from "./notify-guard.js";
import { about } from "./openapi.js";

const bodyBytes = 8 * 1024 * 1024;
const urls = z.array(z.string()).check(z.minLength(1), z.maxLength(LIMITS.notifiedUrls));

const proof = {
  key: about(z.string(), "The text of the site's key file, or the site's notify key."),
  keyLocation: about(z.nullish(z.string()), "The key file, if it is not /KEY.txt. It speaks only for its own folder."),
};

const INDEXNOW_STATUSES =
  "200: queued durably. 403: the key file is missing or wrong. " +
  "422: a foreign URL or an ill-formed key. 429: too many key checks.";

export function addNotifyRoutes(api: Api, { backend }: Services): void {
  api.add({
    method: "post",
    path: "/api/notify",
    name: "notify",
    summary: "Queue URLs durably, to be fetched at once. Takes a site's notify key. 422: every URL was rejected.",
    guard: notifier,
    body: z.object({ urls: about(urls, "Pages that were added, edited or removed.") }),
    bodyBytes,
    status: 202,
    reply: z.object({
      accepted: z.array(z.object({ url: z.string(), site: z.string() })),
      rejected: z.array(z.object({ url: z.string(), reason: z.string() })),
    }),
    async handle({ c, grant: site, body }) {
      const receipt = await backend.enqueue(body.urls, { site });
      if (receipt.accepted.length > 0) return receipt;
      return c.json({ error: `urls: none was accepted. The first: ${receipt.rejected[0]?.reason}.`, ...receipt }, 422);
    },
  });

  async function submit(c: Exchange, submission: Submission): Promise<Response> {
    const { status, message } = await backend.indexNow(submission);
    if (status === 429) c.header("retry-after", "60");
    if (status >= 400) throw new HTTPException(status, { message });
    return c.json({ message }, status);
  }

  // WordPress's plug-ins post to the form with a slash.
  for (const [path, suffix] of Object.entries({ "/indexnow": "", "/indexnow/": "WithSlash" })) {
    const shared = { path, guard: anyone, reply: z.object({ message: z.string() }) };
    api.add({
      ...shared,
      method: "get",
      name: `indexNowUrl${suffix}`,
      summary: `IndexNow, for one URL. ${INDEXNOW_STATUSES}`,
      query: z.object({ url: z.string(), ...proof }),
      handle: ({ c, query: { url, ...rest } }) => submit(c, { ...rest, urlList: [url] }),
    });
    api.add({
      ...shared,
      method: "post",
      name: `indexNowUrls${suffix}`,
      summary: `IndexNow, for many URLs of one host. ${INDEXNOW_STATUSES}`,
      body: z.object({ host: z.string(), urlList: urls, ...proof }),
      bodyBytes,
      handle: ({ c, body }) => submit(c, body),
    });
  }
}
