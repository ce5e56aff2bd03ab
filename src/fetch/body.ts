import { brotliDecompressSync, gunzipSync, inflateRawSync, inflateSync } from "node:zlib";
import { LIMITS } from "../limits.js";
import { type FailedTry, failedTry, type SocketError } from "./failure.js";

export const ACCEPT_ENCODING = "gzip, deflate, br";

/** A proxy may compress twice; a longer chain only multiplies the work. */
const MAX_CODINGS = 2;
const ZLIB_OPTIONS = { maxOutputLength: LIMITS.bodyBytes, chunkSize: 64 * 1024 };

export function bodyTooLarge(): FailedTry {
  return failedTry("limit", `the body is larger than the limit of ${LIMITS.bodyBytes / 2 ** 20} MB`, "never");
}

/** Joins and decompresses a whole body. The result owns its ArrayBuffer, so it can be transferred to a worker. */
export function decodeBody(chunks: Buffer[], size: number, contentEncoding = ""): Buffer | FailedTry {
  let body = join(chunks, size);
  // Like browsers, ignore values that name no compression: misconfigured servers send "none" or "UTF-8".
  const codings = contentEncoding.toLowerCase().match(/\b(?:gzip|deflate|br|zstd|compress)\b/g);
  if (!codings) return body;
  if (codings.length > MAX_CODINGS)
    return failedTry("limit", `the body is compressed ${codings.length} times`, "never");
  for (const coding of codings.reverse()) {
    const decompress = decompressorFor(coding, body);
    if (!decompress)
      return failedTry("body", `the body is compressed with ${coding}, which was not asked for`, "never");
    try {
      body = decompress(body, ZLIB_OPTIONS);
    } catch (error) {
      if ((error as SocketError).code === "ERR_BUFFER_TOO_LARGE") return bodyTooLarge();
      return failedTry("body", `the ${coding} body is cut off or corrupt: ${(error as Error).message}`, "later");
    }
  }
  return body.length === body.buffer.byteLength ? body : join([body], body.length);
}

function decompressorFor(coding: string, body: Buffer): typeof gunzipSync | undefined {
  if (coding === "gzip") return gunzipSync;
  if (coding === "br") return brotliDecompressSync;
  // RFC 9110 section 8.4.1.2: some servers send "deflate" without the zlib wrapper.
  if (coding === "deflate") return ((body[0] ?? 0) & 0x0f) === 8 ? inflateSync : inflateRawSync;
  return undefined;
}

/** Unlike Buffer.concat, never uses the shared pool. */
function join(chunks: Buffer[], size: number): Buffer {
  const whole = Buffer.allocUnsafeSlow(size);
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}
