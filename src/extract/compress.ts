import { promisify } from "node:util";
import { brotliCompressSync, brotliDecompress, brotliDecompressSync, constants } from "node:zlib";

/** Brotli at quality 1 is half again as fast as gzip's fastest, at the same size. */
export function compress(bytes: Uint8Array): Uint8Array {
  const chunkSize = Math.max(256, bytes.length >> 1);
  const packed = brotliCompressSync(bytes, { chunkSize, params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  // zlib hands out a view of a larger buffer, all of which would be copied to the next thread.
  return new Uint8Array(packed);
}

export const decompress: (bytes: Uint8Array) => Promise<Uint8Array> = promisify(brotliDecompress);

/** For short texts, read by the thousand: zlib would set aside 16 kB for each. */
export function decompressText(packed: Uint8Array): string {
  return brotliDecompressSync(packed, { chunkSize: Math.max(256, packed.length * 4) }).toString();
}
