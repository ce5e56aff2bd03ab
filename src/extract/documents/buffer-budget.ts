// A worker's memory limit covers its heap only. PDF.js unpacks streams into byte arrays, which lie outside the heap,
// and it has no limit or hook of its own. Watching those arrays covers every filter, chained or encrypted.

import { Refusal } from "../../errors.js";

const BUDGET_BYTES = 512 * 2 ** 20;
/** Smaller arrays are only added up, as asking for the memory in use is slow. */
const CHECK_EVERY_BYTES = 8 * 2 ** 20;

let queue: Promise<unknown> = Promise.resolve();

async function guarded<T>(work: () => Promise<T>): Promise<T> {
  const originals = { Uint8Array, DecompressionStream };
  const ceiling = process.memoryUsage().arrayBuffers + BUDGET_BYTES;
  let unchecked = 0;
  let refusal: Refusal | undefined;
  const watched = new Proxy(Uint8Array, {
    construct(target, parameters, subclass) {
      const length = typeof parameters[0] === "number" ? parameters[0] : 0;
      unchecked += length || 0;
      if (unchecked >= CHECK_EVERY_BYTES) {
        unchecked = 0;
        if (refusal || process.memoryUsage().arrayBuffers + length > ceiling) {
          refusal = new Refusal(`unpacking it takes more than the limit of ${BUDGET_BYTES / 2 ** 20} MB`);
          throw refusal;
        }
      }
      return Reflect.construct(target, parameters, subclass === watched ? target : subclass);
    },
  }) as Uint8ArrayConstructor;
  // Without the native decompressor, whose output is not watched, PDF.js uses its own.
  Object.assign(globalThis, { Uint8Array: watched, DecompressionStream: undefined });
  return work().finally(() => {
    Object.assign(globalThis, originals);
    // PDF.js passes over a stream that fails, which would leave a document with part of its text.
    if (refusal) throw refusal;
  });
}

/** Runs `work`, one at a time in this thread, and rejects with a Refusal if its byte arrays outgrow the budget. */
export function withBufferBudget<T>(work: () => Promise<T>): Promise<T> {
  const result = queue.then(() => guarded(work));
  queue = result.catch(() => {});
  return result;
}
