import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, UsageError } from "../errors.js";
import { isLocalHost, isLoopback } from "./access.js";
import { createApp } from "./app.js";
import type { Backend } from "./backend.js";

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

/** Serves the search page and API. Port 0 takes any free port. The caller still owns, and closes, `freshdex`. */
export async function startServer(
  freshdex: Backend,
  { port, host }: { port: number; host: string },
): Promise<RunningServer> {
  // Node takes an empty host to mean every interface, which an unset shell variable must not bring about.
  if (host.trim() === "") throw new UsageError("host: give an address of this machine, such as 127.0.0.1.");
  const server = createServer();
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new UsageError(listenProblem(error, port, host));
  }
  const bound = server.address() as AddressInfo;
  const open = !isLoopback(bound.address);
  const app = createApp(freshdex, (hostname) => open || isLocalHost(hostname, host));
  // The global Request and Response belong to the program that embeds the library.
  server.on("request", getRequestListener(app.fetch, { hostname: "localhost", overrideGlobalObjects: false }));

  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${bound.port}`,
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), CLOSE_GRACE_MS);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
    },
  };
}
