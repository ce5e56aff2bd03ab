import { setImmediate } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { messageOf, Refusal } from "../errors.js";
import { LIMITS } from "../limits.js";
import { type Sitemap, textReader, xmlReader } from "./sitemap-syntax.js";
import { decodeChunks, type TextSink } from "./xml.js";

export type { Sitemap, SitemapEntry } from "./sitemap-syntax.js";

/** About a millisecond of parsing, after which other work gets its turn. */
const CHUNK_BYTES = 64 * 1024;

function* slices(bytes: Uint8Array): Generator<Uint8Array> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

async function* contentOf(bytes: Uint8Array): AsyncGenerator<Uint8Array> {
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const chunks = gzipped ? createGunzip({ chunkSize: CHUNK_BYTES }).end(bytes) : slices(bytes);
  let size = 0;
  try {
    for await (const chunk of chunks) {
      size += chunk.length;
      if (size > LIMITS.bodyBytes) break;
      yield chunk;
    }
  } catch (error) {
    throw new Refusal(`its gzip data is cut off or corrupt: ${messageOf(error)}`);
  }
  if (size > LIMITS.bodyBytes) throw new Refusal(`it is larger than the limit of ${LIMITS.bodyBytes / 2 ** 20} MB`);
}

/**
 * Reads a sitemap, sitemap index, list of URLs, RSS or Atom feed, gzipped or not, that was served from `url`.
 * Rejects with a Refusal for anything else, and for half of one: a failure must never read as a shorter list.
 */
export async function parseSitemap(bytes: Uint8Array, url: string): Promise<Sitemap> {
  const sitemap: Sitemap = { kind: "pages", entries: [] };
  let reader: TextSink | undefined;
  for await (const text of decodeChunks(contentOf(bytes))) {
    const first = reader ? undefined : text.trimStart()[0];
    if (first) reader = (first === "<" ? xmlReader : textReader)(sitemap, new URL(url));
    reader?.write(text);
    await setImmediate();
  }
  if (!reader) throw new Refusal("it is empty");
  reader.end();
  return sitemap;
}
