const LARGE_HEAP_BYTES = 100e6;
const LOOK_MS = 1_000;

/**
 * V8 lets a heap grow to four times what is in use before it collects, which on a million pages is 300 MB of garbage.
 * A small heap is left alone: collecting it more often would slow a recrawl by a tenth.
 */
export function boundHeapGrowth(): void {
  const timer = setInterval(async () => {
    if (process.memoryUsage().heapUsed < LARGE_HEAP_BYTES) return;
    clearInterval(timer);
    (await import("node:v8")).setFlagsFromString("--heap-growing-percent=40");
  }, LOOK_MS).unref();
}
