/**
 * A 64-bit hash that tells versions apart; it is no signature. Web Crypto, the only one that every runtime has, is
 * asynchronous and costs more than all the rest of a request's handling.
 */
export function digest(text: string, bytes?: Uint8Array): string {
  const size = bytes?.length ?? 0;
  const view = bytes && new DataView(bytes.buffer, bytes.byteOffset, size);
  const words = size >>> 2;
  const steps = words + (size & 3) + text.length;
  let high = 0x6a09e667;
  let low = 0x3c6ef372;
  // The last four steps take in the size, and spread the final words over both halves.
  for (let step = 0; step < steps + 4; step++) {
    let word = size;
    if (view && step < words) word = view.getInt32(step * 4, true);
    else if (view && step < words + (size & 3)) word = view.getUint8(words * 3 + step);
    else if (step < steps) word = text.charCodeAt(steps - 1 - step);
    high = Math.imul(high ^ word, 0x9e3779b1);
    high ^= high >>> 15;
    low = Math.imul(low + high, 0x85ebca77);
    low ^= low >>> 13;
    high = (high + ((low << 16) | (low >>> 16))) | 0;
  }
  return (high >>> 0).toString(32).padStart(7, "0") + (low >>> 0).toString(32).padStart(7, "0");
}

export function joinBytes(chunks: Uint8Array[]): Uint8Array {
  if (chunks.length === 1 && chunks[0]) return chunks[0];
  const joined = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}
