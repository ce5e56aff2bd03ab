import { promisify } from "node:util";
import { brotliCompressSync, brotliDecompress, constants } from "node:zlib";

/** Brotli at quality 1: several times the speed of gzip at much the same size. */
export function compress(bytes: Uint8Array): Uint8Array {
  const packed = brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  // zlib hands out a view of a larger buffer, all of which would be copied to the next thread.
  return new Uint8Array(packed);
}

export const decompress: (bytes: Uint8Array) => Promise<Uint8Array> = promisify(brotliDecompress);
