import type { Failure, FailureCause } from "./types.js";

/** A failed try, and whether another could end differently. */
export interface FailedTry {
  kind: "failed";
  failure: Failure;
  /** "stale": a kept-alive socket closed before any answer, which says nothing about the server's health. */
  retry: "never" | "later" | "stale";
  /** From Retry-After. */
  pauseMs?: number;
}

export function failedTry(cause: FailureCause, message: string, retry: FailedTry["retry"]): FailedTry {
  return { kind: "failed", failure: { kind: "failure", cause, message }, retry };
}

export function formatSeconds(ms: number): string {
  return `${Number((ms / 1000).toPrecision(ms < 1000 ? 2 : String(Math.round(ms / 1000)).length))} s`;
}

export const ADDRESS_REFUSED = "FRESHDEX_ADDRESS_REFUSED";

export const PROXY_REFUSED = "FRESHDEX_PROXY_REFUSED";
export const PROXY_FAILED = "FRESHDEX_PROXY_FAILED";
export const PROXY_WANTS_CREDENTIALS = "the proxy answers HTTP 407. Check the user name and password in proxy";

export type SocketError = Error & { code?: string; reason?: string };

export function isReset(error: SocketError): boolean {
  return error.code === "ECONNRESET" || error.code === "EPIPE" || error.code === "UND_ERR_SOCKET";
}

/** Puts an error of the resolver, the socket or the HTTP parser into the owner's words. */
export function explainError(error: SocketError, origin: URL): FailedTry {
  const server = `${origin.hostname}:${origin.port || (origin.protocol === "https:" ? 443 : 80)}`;
  const code = error.code ?? "";
  if (isReset(error)) return failedTry("network", `connection closed by ${server} before it answered`, "later");
  switch (code) {
    case ADDRESS_REFUSED:
      return failedTry("address", error.message, "never");
    case PROXY_REFUSED:
    case PROXY_FAILED:
      return failedTry("network", error.message, code === PROXY_FAILED ? "later" : "never");
    case "ECONNREFUSED":
      return failedTry("network", `connection refused by ${server}`, "later");
    case "ENOTFOUND":
      return failedTry("network", `DNS has no address for ${origin.hostname}`, "never");
    case "EAI_AGAIN":
    case "EAI_FAIL":
      return failedTry("network", `DNS lookup of ${origin.hostname} failed`, "later");
    case "EHOSTUNREACH":
    case "ENETUNREACH":
      return failedTry("network", `no network route to ${server}`, "later");
    case "ETIMEDOUT":
      return failedTry("timeout", `timeout: the connection to ${server} timed out`, "later");
    case "UND_ERR_HEADERS_OVERFLOW":
      return failedTry("limit", `the response headers from ${server} are too large`, "never");
    case "UND_ERR_INVALID_ARG":
      return failedTry("network", `the request cannot be sent: ${error.message}`, "never");
    case "ERR_SSL_WRONG_VERSION_NUMBER":
    case "ERR_SSL_PACKET_LENGTH_TOO_LONG":
      return failedTry("network", `${server} does not speak TLS; try http:// instead of https://`, "never");
  }
  if (code.startsWith("ERR_SSL_")) {
    return failedTry("network", `TLS handshake with ${server} failed: ${error.reason ?? code}`, "never");
  }
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/.test(code)) {
    const fix = /SELF_SIGNED|UNABLE_TO/.test(code) ? ". If a private authority signed it, name its file in ca" : "";
    return failedTry("network", `TLS certificate of ${server} is not trusted: ${error.message}${fix}`, "never");
  }
  if (error.name === "HTTPParserError") {
    return failedTry("network", `${server} did not answer in valid HTTP`, "later");
  }
  return failedTry("network", `request to ${server} failed: ${error.message || code}`, "later");
}
