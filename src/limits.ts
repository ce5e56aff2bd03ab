/** The stated limits. Past one, a page or query is refused with a reason; docs/crawling.md lists them. */
export const LIMITS = {
  /** A response body, before and after decompression. */
  bodyBytes: 64 * 1024 * 1024,
  /** Elements open inside one another. */
  htmlDepth: 5_000,
  linksPerPage: 250_000,
  /** Extracting one page or document. */
  readSeconds: 60,
  readMegabytes: 512,
  redirects: 10,
  urlChars: 4_096,
  notifiedUrls: 10_000,
  queryChars: 1_000,
  /** In one search. */
  hits: 1_000,
  filterValues: 100,
  filterNames: 20,
  dateRanges: 5,
  /** Of a request to the HTTP API: its body, the values of one parameter, and the searches of an Algolia batch. */
  requestBytes: 64 * 1024,
  listItems: 100,
  queriesPerRequest: 50,
} as const;
