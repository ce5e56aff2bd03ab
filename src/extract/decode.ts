import { isUtf8 } from "node:buffer";
import { decodeBuffer } from "encoding-sniffer";

/** Decodes by BOM, then Content-Type, then `<meta>`. A page that declares nothing is UTF-8 or Windows-1252. */
export function decodeText(bytes: Uint8Array, contentType = ""): string {
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), {
    transportLayerEncodingLabel: /;\s*charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1],
    defaultEncoding: isUtf8(bytes) ? "utf-8" : "windows-1252",
  });
}
