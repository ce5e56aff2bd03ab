export interface NotifyOptions {
  /** Where Freshdex is served, with any path prefix. */
  server: string | URL;
  /** What `freshdex key notify SITE` prints. */
  key: string;
  /** Default: gives up on a request after 10 seconds. */
  signal?: AbortSignal;
}

export interface NotifyReceipt {
  /** Stored by Freshdex, and about to be fetched. */
  accepted: { url: string; site: string }[];
  /** No part of the site. */
  rejected: { url: string; reason: string }[];
}

export class NotifyError extends Error {
  override name = "NotifyError";
  readonly status: number;

  constructor(message: string, status: number) {
    super(message);
    this.status = status;
  }
}

/** Few enough that the longest URLs still fit in a request. */
const URLS_PER_REQUEST = 2_000;
const TIMEOUT_MS = 10_000;

/**
 * Tells Freshdex that pages were added, edited or removed. Call it once the site serves the change.
 * Throws when Freshdex cannot be reached or refuses the key, but not for URLs that it rejects.
 */
export async function notify(
  urls: string | URL | Iterable<string | URL>,
  { server, key, signal }: NotifyOptions,
): Promise<NotifyReceipt> {
  const all = typeof urls === "string" || urls instanceof URL ? [urls] : [...urls];
  const endpoint = new URL("api/notify", String(server).replace(/\/?$/, "/"));
  const receipt: NotifyReceipt = { accepted: [], rejected: [] };
  for (let at = 0; at < all.length; at += URLS_PER_REQUEST) {
    const response = await fetch(endpoint, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify({ urls: all.slice(at, at + URLS_PER_REQUEST) }),
      // A redirect would turn the POST into a GET.
      redirect: "manual",
      signal: signal ?? AbortSignal.timeout(TIMEOUT_MS),
    });
    const answer = (await response.json().catch(() => null)) as Partial<NotifyReceipt & { error: string }> | null;
    if (!answer?.accepted || !answer.rejected) {
      const cause = answer?.error ?? "Check that this is the address of Freshdex.";
      throw new NotifyError(`${endpoint} answered ${response.status}. ${cause}`, response.status);
    }
    receipt.accepted.push(...answer.accepted);
    receipt.rejected.push(...answer.rejected);
  }
  return receipt;
}
