/** Works through the items, `limit` at a time, until the signal is aborted. Never leaves work running behind it. */
export async function inParallel<Item>(
  items: Iterable<Item>,
  limit: number,
  signal: AbortSignal,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const shared = [...items].values();
  const lane = async (): Promise<void> => {
    for (const item of shared) {
      if (signal.aborted) return;
      await work(item);
    }
  };
  const lanes = await Promise.allSettled(Array.from({ length: limit }, lane));
  for (const result of lanes) if (result.status === "rejected") throw result.reason;
}
