/**
 * The schema, one step a version. A released step is never edited: a change is a new step at the end.
 * The database's `user_version` is the number of steps it has taken.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE documents (
    site_id INTEGER NOT NULL,
    id INTEGER NOT NULL,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    metadata TEXT NOT NULL,
    sections TEXT NOT NULL,
    text BLOB NOT NULL,
    UNIQUE (site_id, id),
    UNIQUE (site_id, url)
  );
  `,
];
