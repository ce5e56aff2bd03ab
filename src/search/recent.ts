/** Values up to a total size. Those not asked for in the longest time go first, half of the room at once. */
export class Recent<Value> {
  readonly #roomBytes: number;
  readonly #bytesOf: (value: Value) => number;
  #newer = new Map<string, Value>();
  #older = new Map<string, Value>();
  #newerBytes = 0;

  constructor(roomBytes: number, bytesOf: (value: Value) => number) {
    this.#roomBytes = roomBytes;
    this.#bytesOf = bytesOf;
  }

  get(key: string): Value | undefined {
    const newer = this.#newer.get(key);
    const older = newer === undefined ? this.#older.get(key) : undefined;
    if (older !== undefined) this.set(key, older);
    return newer ?? older;
  }

  set(key: string, value: Value): void {
    const bytes = this.#sizeOf(key, value);
    if (bytes > this.#roomBytes / 2) return;
    if (this.#newerBytes + bytes > this.#roomBytes / 2) {
      [this.#older, this.#newer, this.#newerBytes] = [this.#newer, new Map(), 0];
    }
    this.#newer.set(key, value);
    this.#newerBytes += bytes;
  }

  /** Drops every value whose key begins so. */
  forget(prefix: string): void {
    for (const key of this.#older.keys()) if (key.startsWith(prefix)) this.#older.delete(key);
    for (const [key, value] of this.#newer) {
      if (key.startsWith(prefix) && this.#newer.delete(key)) this.#newerBytes -= this.#sizeOf(key, value);
    }
  }

  #sizeOf(key: string, value: Value): number {
    return key.length * 2 + this.#bytesOf(value);
  }
}
