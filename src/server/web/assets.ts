import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { accepts } from "hono/accepts";
import { etag } from "hono/etag";
import { getMimeType } from "hono/utils/mime";
import { builtFile } from "../../built-file.js";
import type { App } from "../context.js";

interface Asset {
  version: string;
  bodies: Record<string, Buffer>;
}

/** Sites link to the widget without a version, so an upgrade reaches their visitors within the hour. */
const UNVERSIONED = "public, max-age=3600, stale-while-revalidate=86400";
const VERSIONED = "public, max-age=31536000, immutable";

const loaded = new Map<string, Asset>();

function assetOf(name: string): Asset {
  let asset = loaded.get(name);
  if (!asset) {
    const identity = readFileSync(builtFile(`web/${name}`));
    const version = createHash("sha256").update(identity).digest("hex").slice(0, 16);
    asset = { version, bodies: { br: brotliCompressSync(identity), gzip: gzipSync(identity, { level: 9 }), identity } };
    loaded.set(name, asset);
  }
  return asset;
}

/** An asset's address relative to the server's root, which changes whenever its content does. */
export function assetPath(name: string): string {
  return `${name}?v=${assetOf(name).version}`;
}

/** Serves a bundle from dist/web at `/NAME`, compressed once, to pages of any origin. */
export function addAsset(app: App, name: string): void {
  app.get(`/${name}`, etag(), (c) => {
    const { version, bodies } = assetOf(name);
    const encoding = accepts(c, {
      header: "Accept-Encoding",
      supports: ["br", "gzip"],
      default: "identity",
      match: (offers, { supports }) =>
        supports.find((each) => offers.some(({ type, q }) => type === each && q > 0)) ?? "identity",
    });
    return c.body(bodies[encoding] as Buffer<ArrayBuffer>, 200, {
      "content-type": getMimeType(name) as string,
      ...(encoding !== "identity" && { "content-encoding": encoding }),
      "cache-control": c.req.query("v") === version ? VERSIONED : UNVERSIONED,
      etag: `W/"${version}"`,
      vary: "Accept-Encoding",
      // For `crossorigin` and `integrity` on the script tag, and for pages that isolate themselves.
      "access-control-allow-origin": "*",
      "cross-origin-resource-policy": "cross-origin",
    });
  });
}
