import ipaddr from "ipaddr.js";

export function isLoopback(address: string): boolean {
  // The usual case is spared the parsing: it comes up twice in every request.
  return address === "127.0.0.1" || (ipaddr.isValid(address) && ipaddr.process(address).range() === "loopback");
}

/**
 * Whether a request's host is this machine. Any web page can point its own name at 127.0.0.1 (DNS rebinding) and so
 * read a server on loopback; that name is what gives it away.
 */
export function isLocalHost(hostname: string, boundHost: string): boolean {
  const name = hostname.replace(/^\[|\]$/g, "");
  return name === boundHost.toLowerCase() || /(^|\.)localhost\.?$/.test(name) || isLoopback(name);
}

/** The client that stands for every program on this machine that comes through no proxy. */
export const LOCAL_CLIENT = "local";

/**
 * Who is asking. Only the last entry of X-Forwarded-For is the proxy's own word: the client wrote the others.
 * An IPv6 client is its /64, all of which one subscriber can use.
 */
export function clientOf(peer: string, forwardedFor: string | undefined, trustProxy: boolean): string {
  const local = isLoopback(peer);
  if (local && forwardedFor === undefined) return LOCAL_CLIENT;
  const entry = local || trustProxy ? forwardedFor?.split(",").at(-1)?.trim() : undefined;
  const claimed = entry?.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  const address = [claimed, peer].find((each) => each && ipaddr.isValid(each));
  return address ? ipaddr.process(address).toByteArray().slice(0, 8).join(".") : "unknown";
}
