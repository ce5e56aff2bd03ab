/** Smaller buffers are quicker to copy than to move. */
const WORTH_MOVING_BYTES = 1_024;

/**
 * The memory of the large byte arrays anywhere in a message, to be moved to another thread, which leaves them empty
 * here. Only arrays that own all of their memory are moved.
 */
export function movable(message: unknown, buffers = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(message)) {
    const { buffer, byteLength } = message;
    if (byteLength >= WORTH_MOVING_BYTES && byteLength === buffer.byteLength) buffers.add(buffer as ArrayBuffer);
  } else if (typeof message === "object" && message !== null) {
    for (const part of Array.isArray(message) ? message : Object.values(message)) {
      if (typeof part === "object") movable(part, buffers);
    }
  }
  return buffers;
}
