import { createRequire } from "node:module";
import { isIP, type LookupFunction, type Socket } from "node:net";
import type { buildConnector, Client, Dispatcher } from "undici";
import type { AddressGuard } from "./address.js";
import type { FetcherOptions } from "./types.js";

// undici's index also loads fetch, WebSocket, caches and mocks, which takes several times as long as these two.
const require = createRequire(import.meta.url);
const UndiciClient: typeof Client = require("undici/lib/dispatcher/client.js");
const createConnector: typeof buildConnector = require("undici/lib/core/connect.js");

/** Sites with long cookies and security policies pass Node's 16 KB. */
const MAX_HEADER_BYTES = 256 * 1024;

export interface Network extends Pick<FetcherOptions, "proxy" | "secureContext"> {
  guard: AddressGuard;
}

/**
 * One kept-alive socket to an origin, reopened when needed, carrying one request at a time.
 * It has no timeouts of its own: the request's deadlines cover the lookup and the handshake too.
 */
export class Connection {
  readonly origin: URL;
  readonly #network: Network;
  #client: Client | undefined;
  #socket: Socket | undefined;
  /** The current request went out on a socket that an earlier one opened. */
  reused = false;

  constructor(origin: URL, network: Network) {
    this.origin = origin;
    this.#network = network;
  }

  /** The socket ended with an error and not with an orderly close. */
  get broken(): boolean {
    return Boolean(this.#socket?.errored);
  }

  send(
    path: string,
    headers: Record<string, string>,
    body: Uint8Array | undefined,
    handler: Dispatcher.DispatchHandler,
  ): void {
    this.reused = true;
    this.#client ??= this.#createClient();
    const request = { method: body ? "POST" : "GET", path, headers, body: body ?? null };
    const { proxy } = this.#network;
    if (proxy && this.origin.protocol === "http:") {
      // RFC 9112 §3.2.2. Inside a tunnel the origin reads the request, and must not see the proxy's credentials.
      request.path = this.origin.origin + path;
      request.headers = { ...headers, ...proxy.headers };
    }
    this.#client.dispatch(request, handler);
  }

  /** Drops the socket, even one that is still connecting. The next request opens another. */
  reset(): void {
    const client = this.#client;
    const socket = this.#socket;
    this.#client = this.#socket = undefined;
    client?.destroy(() => {});
    socket?.destroy();
  }

  #createClient(): Client {
    const client: Client = new UndiciClient(this.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: MAX_HEADER_BYTES,
      connect: (target, done) => {
        this.reused = false;
        this.#connect(client, target, done).catch((error: Error) => done(error, null));
      },
    });
    return client;
  }

  async #connect(client: Client, target: buildConnector.Options, done: buildConnector.Callback): Promise<void> {
    const { guard, proxy, secureContext } = this.#network;
    const addresses = await guard.permittedAddresses(this.origin.origin);
    if (client !== this.#client) return;
    const opening = proxy?.open(this.origin);
    if (opening) {
      this.#socket = opening.socket;
      await opening.ready;
      if (client !== this.#client) return;
      if (this.origin.protocol === "http:") return done(null, opening.socket);
    }
    const options = { timeout: 0, autoSelectFamily: true, lookup: lookupOf(addresses), secureContext };
    const connect = createConnector(options as buildConnector.BuildOptions);
    // The connector returns its socket, though its type does not say so.
    this.#socket = connect(opening ? { ...target, httpSocket: opening.socket } : target, done) as unknown as Socket;
  }
}

/** Answers with the addresses that the guard has checked, so DNS gets no second say. */
function lookupOf(addresses: string[]): LookupFunction {
  const entries = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, _options, done) => process.nextTick(done, null, entries);
}
