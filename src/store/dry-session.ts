import { type Body, readBlocks, readBody, type Slot, writeBodies } from "./bodies.js";
import type { Batch, Session } from "./session.js";
import type { Sql } from "./sql.js";
import { SqlReader } from "./sql-session.js";
import { scratchDatabase } from "./sqlite-file.js";

/** Lets a run proceed as if it wrote. Only bodies are read back during a run, so only they are kept, in a scratch file. */
export class DrySession extends SqlReader implements Session {
  readonly signal: AbortSignal = new AbortController().signal;
  readonly #scratch = scratchDatabase();
  readonly #written = new Set<string>();

  override body(id: number, slot: Slot): Promise<Body | null> {
    return readBody(this.#holderOf(id, slot), this.site.id, id, slot);
  }

  override blocks(id: number, slot: Slot): Promise<Int32Array> {
    return readBlocks(this.#holderOf(id, slot), this.site.id, id, slot);
  }

  commit({ bodies }: Batch): Promise<void> {
    for (const { id, slot } of bodies) this.#written.add(`${id} ${slot}`);
    return this.#scratch.write(writeBodies(this.site.id, bodies));
  }

  async tidy(): Promise<void> {
    // Nothing was written, so nothing needs it.
  }

  end(): Promise<void> {
    return this.#scratch.close();
  }

  #holderOf(id: number, slot: Slot): Pick<Sql, "all"> {
    return this.#written.has(`${id} ${slot}`) ? this.#scratch : this.sql;
  }
}
