import { once } from "node:events";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { ROOT } from "./run.js";

/** Fixed, because the port is part of the site's address: the next start must find the same site to recrawl it. */
const PORT = process.env.FRESHDEX_DEMO_PORT ?? "7374";

/** Serves demo/ on loopback for as long as something else keeps the process alive. Returns its URL. */
export async function serveDemoSite() {
  const app = new Hono().use(etag(), serveStatic({ root: join(ROOT, "demo") }));
  try {
    const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port: Number(PORT), overrideGlobalObjects: false });
    server.unref().on("connection", (socket) => socket.unref());
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}/`;
  } catch (error) {
    console.error(`The demo site cannot use port ${PORT} (${error.code}). Set FRESHDEX_DEMO_PORT to a free port.`);
    process.exit(2);
  }
}
