import type { HonoRequest } from "hono";
import { HTTPException } from "hono/http-exception";
import ipaddr from "ipaddr.js";
import { UsageError } from "../errors.js";
import type { Backend, SiteSummary } from "./backend.js";

export function isLoopback(address: string): boolean {
  return ipaddr.isValid(address) && ipaddr.process(address).range() === "loopback";
}

/**
 * Whether a request's host is this machine. Any web page can point its own name at 127.0.0.1 (DNS rebinding) and so
 * read a server on loopback; that name is what gives it away.
 */
export function isLocalHost(hostname: string, boundHost: string): boolean {
  const name = hostname.replace(/^\[|\]$/g, "");
  return name === boundHost.toLowerCase() || /(^|\.)localhost\.?$/.test(name) || isLoopback(name);
}

function keyOf(request: HonoRequest): string | undefined {
  return request.header("authorization")?.match(/^Bearer +(\S+)$/i)?.[1] ?? request.query("key");
}

export function namedSites(request: HonoRequest): string[] {
  return (request.queries("site") ?? []).filter((name) => name !== "");
}

/**
 * The sites a request may read: those it names, or else all that are open to it. Every route takes its sites from
 * here. Names are matched exactly, and an error lists none, so that it cannot reveal a private site.
 */
export async function permittedSites(backend: Backend, request: HonoRequest): Promise<SiteSummary[]> {
  const names = namedSites(request);
  const sites = await backend.sites();
  const unknown = names.find((name) => !sites.some((site) => site.name === name));
  if (unknown !== undefined)
    throw new UsageError(`site: there is no site named "${unknown}". Leave it out to search all.`);

  const permitted: SiteSummary[] = [];
  for (const site of sites) {
    if (names.length > 0 && !names.includes(site.name)) continue;
    if (!site.private || (await backend.keys.allows(keyOf(request), "search", site.name))) permitted.push(site);
    else if (names.length > 0) {
      const message = `The site "${site.name}" is private. Send a valid key as "Authorization: Bearer KEY" or key=KEY.`;
      throw new HTTPException(401, { message });
    }
  }
  return permitted;
}
