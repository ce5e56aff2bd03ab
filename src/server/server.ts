import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { messageOf, UsageError } from "../errors.js";
import { parseTypedUrl } from "../site/url.js";
import { isLocalHost, isLoopback } from "./address.js";
import { createApp } from "./app.js";
import type { Backend } from "./backend.js";

export interface ServerOptions {
  /** 0 takes any free port. */
  port: number;
  host: string;
  /** Where visitors reach the server through a reverse proxy. It names the allowed host and any path prefix. */
  publicUrl?: string;
  /** Requests a minute for each client, those on this machine included; 0 for no limit. */
  rateLimit?: number;
  /** Believes X-Forwarded-For from any peer, not only from one on this machine. */
  trustProxy?: boolean;
  /** Told why a request failed, in place of the console. */
  onError?: (message: string) => void;
}

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/** How long requests under way may take to finish once the server is closing. */
const CLOSE_GRACE_MS = 1_000;

function listenProblem(error: unknown, port: number, host: string): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case "EADDRINUSE":
      return `port: ${port} is already in use on ${host}. Stop the program that has it, or choose another with --port.`;
    case "EACCES":
      return `port: this user may not listen on ${port}. Choose one above 1023 with --port.`;
    case "ERR_SOCKET_BAD_PORT":
      return `port: ${port} is not a port. Give a whole number from 0 to 65535.`;
    default:
      return `host: cannot listen on ${host} (${messageOf(error)}). Give an address of this machine, such as 127.0.0.1.`;
  }
}

function parsePublicUrl(typed: string): URL {
  const { origin, pathname } = new URL(parseTypedUrl(typed, "--public-url"));
  return new URL(origin + pathname.replace(/\/*$/, "/"));
}

/** Takes off the path prefix, for a proxy that leaves it on. */
function underPrefix(prefix: string, listener: RequestListener): RequestListener {
  return (request, response) => {
    const { url = "" } = request;
    const rest = url.startsWith(prefix) ? url.slice(prefix.length) : undefined;
    // The page's relative links need the closing slash.
    if (rest === "" || rest?.startsWith("?")) return response.writeHead(308, { location: `${prefix}/${rest}` }).end();
    if (rest?.startsWith("/")) request.url = rest;
    return listener(request, response);
  };
}

/** Answers what Node's parser gives up on. A query far past the limit gets here, as an overlong request line. */
function refuseUnreadable({ code }: NodeJS.ErrnoException, socket: Duplex): void {
  if (!socket.writable) return;
  const [status, error] =
    code === "HPE_HEADER_OVERFLOW"
      ? ["413 Content Too Large", "The address or headers are too long. Shorten the query."]
      : ["400 Bad Request", "The request is not valid HTTP, or came too slowly. Percent-encode the query."];
  socket.end(
    `HTTP/1.1 ${status}\r\nconnection: close\r\ncontent-type: application/json\r\n\r\n${JSON.stringify({ error })}`,
  );
  setTimeout(() => socket.destroy(), CLOSE_GRACE_MS).unref();
}

/** Serves the search page and API. The caller still owns, and closes, `freshdex`. */
export async function startServer(
  freshdex: Backend,
  { port, host, publicUrl, rateLimit, trustProxy = false, onError }: ServerOptions,
): Promise<RunningServer> {
  // Node takes an empty host to mean every interface, which an unset shell variable must not bring about.
  if (host.trim() === "") throw new UsageError("host: give an address of this machine, such as 127.0.0.1.");
  const outside = publicUrl ? parsePublicUrl(publicUrl) : undefined;
  const server = createServer().on("clientError", refuseUnreadable);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UsageError(listenProblem(error, port, host));
  }
  const bound = server.address() as AddressInfo;
  const open = !isLoopback(bound.address);
  const acceptsHost = (hostname: string) => open || hostname === outside?.hostname || isLocalHost(hostname, host);
  const app = createApp(freshdex, { acceptsHost, publicUrl: outside?.href, rateLimit, trustProxy, onError });
  // The global Request and Response belong to the program that embeds the library.
  const listener = getRequestListener(app.fetch, { hostname: "localhost", overrideGlobalObjects: false });
  const prefix = outside?.pathname.slice(0, -1) ?? "";
  // A prefix such as /api cannot be told from the start of a route, so only the proxy can take it off.
  const ambiguous = app.routes.some(({ path }) => `${path}/`.startsWith(`${prefix}/`));
  server.on("request", prefix === "" || ambiguous ? listener : underPrefix(prefix, listener));

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${bound.port}`,
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
