import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { createFetcher } from "../../dist/fetch/fetcher.js";

export function fetcherFor(t, startOrigins, options = {}) {
  const signal = new AbortController().signal;
  const fetcher = createFetcher({ startOrigins, concurrency: 4, signal, retryDelayMs: 5, ...options });
  t.after(() => fetcher.close());
  return fetcher;
}

async function listen(t, server, options) {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  const fetcher = fetcherFor(t, [origin], options);
  const get = (path = "/", request = {}) => fetcher.fetch({ url: origin + path, ...request });
  return { origin, port, server, sockets, fetcher, get };
}

/** A loopback HTTP server and a fetcher for it. The handler's third argument counts requests from 1. */
export async function site(t, handler, options) {
  const seen = [];
  const server = http.createServer((request, response) => {
    seen.push({ path: request.url, headers: request.headers, at: performance.now() });
    handler(request, response, seen.length);
  });
  return { seen, ...(await listen(t, server, options)) };
}

/** The same over bare TCP, for answers that no HTTP server would give. */
export function rawSite(t, handler, options) {
  let requests = 0;
  const server = net.createServer((socket) => socket.on("data", () => handler(socket, ++requests)));
  return listen(t, server, options);
}

export const text = (result) => Buffer.from(result.body).toString();
