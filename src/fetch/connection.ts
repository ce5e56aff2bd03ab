import { createRequire } from "node:module";
import { isIP, type LookupFunction, type Socket } from "node:net";
import type { buildConnector, Client, Dispatcher } from "undici";
import type { AddressGuard } from "./address.js";

// undici's index also loads fetch, WebSocket, caches and mocks, which takes several times as long as these two.
const require = createRequire(import.meta.url);
const UndiciClient: typeof Client = require("undici/lib/dispatcher/client.js");
const createConnector: typeof buildConnector = require("undici/lib/core/connect.js");

/** Sites with long cookies and security policies pass Node's 16 KB. */
const MAX_HEADER_BYTES = 256 * 1024;

/**
 * One kept-alive socket to an origin, reopened when needed, carrying one request at a time.
 * It has no timeouts of its own: the request's deadlines cover the lookup and the handshake too.
 */
export class Connection {
  readonly origin: URL;
  readonly #guard: AddressGuard;
  #client: Client | undefined;
  #socket: Socket | undefined;
  /** The current request went out on a socket that an earlier one opened. */
  reused = false;

  constructor(origin: URL, guard: AddressGuard) {
    this.origin = origin;
    this.#guard = guard;
  }

  /** The socket ended with an error and not with an orderly close. */
  get broken(): boolean {
    return Boolean(this.#socket?.errored);
  }

  send(path: string, headers: Record<string, string>, handler: Dispatcher.DispatchHandler): void {
    this.reused = true;
    this.#client ??= this.#createClient();
    this.#client.dispatch({ method: "GET", path, headers }, handler);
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
        this.#guard
          .permittedAddresses(this.origin.origin)
          .then((addresses) => {
            if (client !== this.#client) return;
            const connect = createConnector({ timeout: 0, autoSelectFamily: true, lookup: lookupOf(addresses) });
            // The connector returns its socket, though its type does not say so.
            this.#socket = connect(target, done) as unknown as Socket;
          })
          .catch((error: Error) => done(error, null));
      },
    });
    return client;
  }
}

/** Answers with the addresses that the guard has checked, so DNS gets no second say. */
function lookupOf(addresses: string[]): LookupFunction {
  const entries = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, _options, done) => process.nextTick(done, null, entries);
}
