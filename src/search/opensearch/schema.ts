// OpenSearch holds only what finds pages. All else is in PostgreSQL, where it commits with the crawl's state.

/** A released step is never edited. */
export const OPENSEARCH_MIGRATIONS: readonly string[] = [
  `CREATE TABLE search_identity AS SELECT left(md5(gen_random_uuid()::text), 12) AS name;

   CREATE TABLE search_pages (
     site_id BIGINT, id BIGINT, stamp TEXT NOT NULL, stemming TEXT NOT NULL, words BIGINT NOT NULL,
     digest BYTEA NOT NULL, vocabulary TEXT COLLATE "C" NOT NULL, PRIMARY KEY (site_id, id)
   );
   ALTER TABLE search_pages ALTER digest SET STORAGE EXTERNAL, ALTER vocabulary SET STORAGE EXTERNAL;
   CREATE TABLE search_totals (
     site_id BIGINT, stemming TEXT COLLATE "C", pages BIGINT NOT NULL, words BIGINT NOT NULL,
     PRIMARY KEY (site_id, stemming)
   );
   CREATE TABLE search_terms (term TEXT COLLATE "C" PRIMARY KEY, pages INT NOT NULL) WITH (fillfactor = 70);
   CREATE TABLE search_inlinks (
     site_id BIGINT, id BIGINT, depth BIGINT, count BIGINT, digest BYTEA, terms TEXT[] COLLATE "C",
     PRIMARY KEY (site_id, id)
   );
   CREATE INDEX search_inlinks_by_term ON search_inlinks USING gin (terms) WITH (gin_pending_list_limit = 256);

   CREATE TABLE search_indices (
     generation BIGINT PRIMARY KEY, fed BIGINT NOT NULL, building_until TIMESTAMPTZ, served BOOLEAN NOT NULL DEFAULT false
   );
   CREATE UNIQUE INDEX search_indices_one_build ON search_indices ((true)) WHERE building_until IS NOT NULL;
   CREATE TABLE search_cursors (
     generation BIGINT REFERENCES search_indices ON DELETE CASCADE, site_id BIGINT, fed BIGINT NOT NULL,
     PRIMARY KEY (generation, site_id)
   );
   CREATE TABLE search_turns (site_id BIGINT PRIMARY KEY, holder TEXT NOT NULL, until TIMESTAMPTZ NOT NULL);
   CREATE INDEX changes_removals ON changes (site_id, sequence) WHERE kind = 'removed';`,
];

/** The number of shards is left to the cluster: one, unless an index template says otherwise. */
export const INDEX_DEFINITION = {
  settings: {
    auto_expand_replicas: "0-1",
    max_result_window: 2 ** 30,
    analysis: {
      tokenizer: { terms: { type: "whitespace", max_token_length: 4_000 } },
      analyzer: { default: { tokenizer: "terms" } },
    },
  },
  mappings: {
    dynamic: "strict",
    _source: { enabled: false },
    _routing: { required: true },
    properties: {
      id: { type: "long" },
      text: { type: "text" },
      extra: { type: "text" },
      tags: { type: "keyword", index: false, ignore_above: 8_000 },
      date: { type: "keyword", index: false },
    },
  },
};

/** Sites share an index but no term, so a query neither finds nor reads through another site's pages. */
export const ofSite = (siteId: number, term: string): string => `${siteId}:${term}`;

/** The same for terms with spaces between them. */
export const allOfSite = (siteId: number, terms: string): string =>
  ofSite(siteId, terms.trimEnd().replaceAll(" ", ` ${ofSite(siteId, "")}`));

/** A longer term is still found, but not offered: PostgreSQL's index entries are bounded. */
export const LISTED_TERM_CHARS = 200;

/** Of ids in a query, or of tags in an answer: just under what OpenSearch allows by default. */
export const LONGEST_LIST = 65_000;

export const textOf = (bytes: Uint8Array): string =>
  Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
