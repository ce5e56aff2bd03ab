import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { ADDRESS_REFUSED } from "./failure.js";
import type { FetcherOptions } from "./types.js";

export type AddressClass = "public" | "loopback" | "private" | "link-local" | "reserved";

const CLASS_OF_RANGE: Record<string, AddressClass> = {
  unicast: "public",
  loopback: "loopback",
  private: "private",
  uniqueLocal: "private",
  carrierGradeNat: "private",
  linkLocal: "link-local",
};

export function classifyAddress(address: string): AddressClass {
  if (!ipaddr.isValid(address)) return "reserved";
  const ip = ipaddr.process(address);
  const bytes = ip.toByteArray();
  // 0.0.0.0 and :: reach this machine, and development servers print them as their URL.
  if (bytes.every((byte) => byte === 0)) return "loopback";
  const found = CLASS_OF_RANGE[ip.range()] ?? "reserved";
  // Only 2000::/3 is global; ipaddr.js also calls the rest unicast, IPv4-compatible addresses included.
  return found === "public" && ip.kind() === "ipv6" && (bytes[0] ?? 0) >> 5 !== 1 ? "reserved" : found;
}

/**
 * The class a start origin is held to from its first lookup on. One public address makes it public:
 * otherwise a public site could list a private address beside its own.
 */
function classToPin(addresses: readonly string[]): AddressClass {
  const classes = addresses.map(classifyAddress);
  return (["public", "private", "loopback"] as const).find((name) => classes.includes(name)) ?? "reserved";
}

/** Why `origin` may not be reached at `address`, or null if it may. `pins` has the class of each start origin. */
export function refuseAddress(origin: string, address: string, pins: ReadonlyMap<string, AddressClass>): string | null {
  const found = classifyAddress(address);
  const refusal = `${origin} leads to the ${found} address ${address}`;
  if (found === "link-local" || found === "reserved") return `${refusal}, which is never crawled`;
  const pinned = pins.get(origin);
  if (pinned)
    return pinned === found ? null : `${refusal}, but was ${pinned} before. If it has moved, crawl with --force`;
  if (found === "public" || [...pins.values()].includes(found)) return null;
  return `${refusal}, and no start URL is on a ${found} address`;
}

/** Whether `to` is the origin `from`, its https form, or either with "www." added or dropped. Never https to http. */
export function isSameSite(from: string, to: string): boolean {
  const [a, b] = [new URL(from), new URL(to)];
  if (a.hostname.replace(/^www\./, "") !== b.hostname.replace(/^www\./, "")) return false;
  return a.protocol === b.protocol ? a.port === b.port : b.protocol === "https:";
}

async function resolveWithSystem(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map((entry) => entry.address);
}

function refused(reason: string | null): Error {
  return Object.assign(new Error(`not requested: ${reason}`), { code: ADDRESS_REFUSED });
}

/** Resolves origins to the addresses that this site's crawl may connect to. */
export class AddressGuard {
  readonly #startOrigins: readonly string[];
  readonly #resolveHost: (hostname: string) => Promise<string[]>;
  readonly #pins = new Map<string, AddressClass>();
  /** With a proxy: the origins that it may be asked for although their addresses cannot be checked here. */
  readonly #leftToProxy: readonly string[] | undefined;
  #startIsUnchecked = false;

  constructor(options: Omit<FetcherOptions, "concurrency" | "signal">) {
    this.#leftToProxy = options.proxy && [...options.startOrigins, ...(options.namedOrigins ?? [])];
    for (const origin of options.publicOrigins ?? []) this.#pins.set(origin, "public");
    this.#startOrigins = options.startOrigins;
    this.#resolveHost = options.resolveHost ?? resolveWithSystem;
  }

  get reachedPrivateAddress(): boolean {
    return this.#startIsUnchecked || [...this.#pins.values()].includes("private");
  }

  get publicOrigins(): string[] {
    return this.#startOrigins.filter((origin) => this.#pins.get(origin) === "public");
  }

  /** The caller must connect to these and not look the name up again. None only if the name is left to the proxy. */
  async permittedAddresses(origin: string): Promise<string[]> {
    const addresses = await this.#resolve(origin).catch((error: unknown) => this.#leaveToProxy(origin, error));
    if (!addresses) return [];
    const refusal = (address: string): string | null => refuseAddress(origin, address, this.#pins);
    if (addresses.every(refusal)) {
      // The verdict must not depend on whether a start origin happened to be fetched first.
      const unpinned = this.#startOrigins.filter((start) => !this.#pins.has(start));
      await Promise.allSettled(unpinned.map((start) => this.#resolve(start)));
    }
    const permitted = addresses.filter((address) => refusal(address) === null);
    // A proxy chooses among the addresses by itself.
    if (permitted.length > 0 && (!this.#leftToProxy || permitted.length === addresses.length)) return permitted;
    throw refused(refusal(addresses.find(refusal) ?? ""));
  }

  #leaveToProxy(origin: string, error: unknown): null {
    if (!this.#leftToProxy) throw error;
    if (!this.#leftToProxy.some((named) => isSameSite(named, origin))) {
      throw refused(`the address of ${origin} cannot be checked from here, and the settings do not name it`);
    }
    this.#startIsUnchecked ||= this.#startOrigins.includes(origin);
    return null;
  }

  async #resolve(origin: string): Promise<string[]> {
    const host = new URL(origin).hostname.replace(/^\[|\]$/g, "");
    const addresses = isIP(host) ? [host] : await this.#resolveHost(host);
    if (this.#startOrigins.includes(origin) && !this.#pins.has(origin)) this.#pins.set(origin, classToPin(addresses));
    return addresses;
  }
}
