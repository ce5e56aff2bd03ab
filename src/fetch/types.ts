import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";

/** Names are lower case. Repeated headers are joined with ", ", except X-Robots-Tag and Set-Cookie: with "\n". */
export type ResponseHeaders = Record<string, string | undefined>;

export interface FetchRequest {
  /** Absolute, normalised, http or https. */
  url: string;
  /** Lower-case names. */
  headers?: Record<string, string>;
  /** Makes it a POST, which is not retried. */
  post?: { type: string; body: Uint8Array };
  /** It goes ahead of the requests that are waiting. */
  urgent?: boolean;
  /** Asked of a 2xx before its body is read; false leaves the body undownloaded. Only with it is HTML rendered. */
  wantsBody?: (headers: ResponseHeaders) => boolean;
}

/** The server gave a verdict on the URL: a 2xx, a 3xx, or a 4xx other than 408 and 429. */
export interface Answer {
  kind: "answer";
  status: number;
  headers: ResponseHeaders;
  /** Whole and decompressed. Null unless the status is 2xx and the body was wanted. */
  body: Uint8Array | null;
}

export type FailureCause =
  "network" | "timeout" | "status" | "body" | "limit" | "address" | "stopped" | "sign-in" | "render";

/** Nothing was learnt about the URL, retries included. */
export interface Failure {
  kind: "failure";
  cause: FailureCause;
  /** For the owner: "connection refused by example.com:443", "HTTP 503 Service Unavailable". */
  message: string;
  status?: number;
}

export type Fetch = (request: FetchRequest) => Promise<Answer | Failure>;

export interface HttpProxy {
  /** For the proxy's eyes only. */
  headers: Record<string, string>;
  /** A socket to the proxy. For an https origin, it is a tunnel by the time it is ready. */
  open(origin: URL): { socket: Socket; ready: Promise<void> };
}

export interface Fetcher {
  /** One request, paced and retried. Follows no redirect and never rejects. */
  fetch(request: FetchRequest): Promise<Answer | Failure>;
  /** Keeps at least this long between the starts of two requests to the origin. */
  setCrawlDelay(origin: string, delayMs: number): void;
  /** Every request sent, retries included, and body bytes as they came over the wire. */
  readonly totals: { requests: number; bytes: number };
  /** The owner's start URLs led to an address that is private and not loopback. */
  readonly reachedPrivateAddress: boolean;
  /** The start origins that are held to public addresses. */
  readonly publicOrigins: string[];
  close(): Promise<void>;
}

export interface FetcherOptions {
  /** The owner's own origins. They alone may decide that this site lives on private addresses. */
  startOrigins: readonly string[];
  /** Start origins that an earlier run found to be public, and that may not turn private now. */
  publicOrigins?: readonly string[];
  /** The most requests in flight to one origin. */
  concurrency: number;
  /** Aborting ends every wait and request at once, as a "stopped" failure. */
  signal: AbortSignal;
  /** The longest silence from the server. */
  timeoutMs?: number;
  /** The wait before the first retry. */
  retryDelayMs?: number;
  proxy?: HttpProxy | undefined;
  /** Other origins that the settings name. A proxy is asked for them even if their names are unknown here. */
  namedOrigins?: readonly string[];
  /** The certificate authorities to trust. Default: the usual ones. */
  secureContext?: SecureContext | undefined;
  /** Gives the addresses of a host name. Default: the system's resolver. */
  resolveHost?: (hostname: string) => Promise<string[]>;
}
