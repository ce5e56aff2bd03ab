// From a site's `proxy`, `ca` and `auth` to the requests that obey them. Each part loads only if the site uses it.
import type { SiteSettings } from "../../site/settings.js";
import { originOf } from "../../site/url.js";
import { passingCookieChecks } from "../cookie-check.js";
import type { Fetch, FetcherOptions } from "../types.js";

/** How a fetcher reaches the site. */
export async function networkOf(settings: SiteSettings): Promise<Omit<FetcherOptions, "signal">> {
  const { startUrls, concurrency, proxy, ca, auth, sitemaps, renderOrigins } = settings;
  return {
    startOrigins: startUrls.map(originOf),
    concurrency,
    proxy: proxy && (await import("../proxy.js")).createProxy(proxy),
    namedOrigins: [...renderOrigins, ...[...sitemaps, ...(auth?.form ? [auth.form.url] : [])].map(originOf)],
    secureContext: ca === undefined ? undefined : await (await import("../authority.js")).trustAuthority(ca),
  };
}

/** Fetches signed in, or else as any visitor. `homes` has the origin that each start URL led to in earlier runs. */
export async function admitted(
  fetch: Fetch,
  { auth, startUrls }: SiteSettings,
  homes: Record<string, { origin: string }> = {},
): Promise<Fetch> {
  if (!auth) return passingCookieChecks(fetch);
  const [{ SignedIn }, { OwnOrigins }] = await Promise.all([import("./signed-in.js"), import("./origins.js")]);
  const signedIn = new SignedIn(fetch, auth, new OwnOrigins(startUrls, homes));
  return (request) => signedIn.fetch(request);
}
