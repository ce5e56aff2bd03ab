// The same Freshdex on PostgreSQL and OpenSearch. Nothing of this folder is loaded unless the settings name them.
import { OPENSEARCH_MIGRATIONS, openOpenSearch } from "../search/opensearch/open.js";
import type { Backing, Fleet } from "../service/backing.js";
import type { FleetSettings } from "../site/fleet-settings.js";
import { Leases } from "../store/postgres/leases.js";
import { Postgres } from "../store/postgres/postgres.js";
import { Store } from "../store/store.js";
import type { Queue } from "./queue.js";

export async function openFleet({ database, opensearch }: FleetSettings): Promise<Backing> {
  const sql = new Postgres(database);
  await sql.migrate(OPENSEARCH_MIGRATIONS).catch(async (error: unknown) => {
    await sql.close();
    throw error;
  });
  const index = await openOpenSearch(opensearch, sql);
  const store = new Store(sql, index.writer, new Leases(sql));
  let opened: Promise<Queue> | undefined;
  const queue = (): Promise<Queue> => {
    opened ??= import("./queue.js").then(({ Queue }) => Queue.open(sql, store));
    return opened;
  };

  const fleet: Fleet = {
    delegate: queue,
    async work(parts, options) {
      const { work } = await import("./worker.js");
      const worker = await work(sql, await queue(), parts, options);
      index.keepFeeding((message) => options.onError?.(message));
      return worker;
    },
    async absorb(embedded, { directory, runner }) {
      await (await import("./migrate.js")).copyStore(embedded, sql);
      await index.rebuild();
      const sites = await directory.some(
        (await sql.all<{ name: string }>("SELECT name FROM sites ORDER BY name")).map(({ name }) => name),
      );
      // What pages say of each other lived in the embedded index, and is worked out again from the stored links.
      for (const { described } of sites) if (described) await runner.relink(described);
      return sites.map(({ name, stored }) => ({ site: name, pages: stored?.pages ?? 0 }));
    },
    rebuildIndex: () => index.rebuild(),
  };
  const close = async (): Promise<void> => {
    await Promise.allSettled([opened?.then((each) => each.close()), index.close()]);
    await sql.close();
  };
  return { store, engine: index.engine, fleet, close };
}
