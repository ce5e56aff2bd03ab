import { normalizeUrl } from "../site/url.js";
import { readHeadAt } from "../store/documents.js";
import type { Sql } from "../store/sql.js";
import { presentHit } from "./hit.js";
import { lexiconFor } from "./lexicon.js";
import type { IndexedSite } from "./matcher.js";
import type { Query } from "./query.js";
import { highlightsIn } from "./snippet.js";
import { DEFAULT_STEMMING } from "./stemmers.js";
import { hasPhraseAt, parsePhrase } from "./synonyms.js";
import type { Texts } from "./texts.js";
import type { Hit } from "./types.js";

/** The hits that owners have pinned to this query. One without a title is shown only while its page is searchable. */
export async function bestBetsFor(sql: Sql, texts: Texts, sites: IndexedSite[], query: Query): Promise<Hit[]> {
  const hits = new Map<string, Hit>();
  for (const site of sites) {
    const { stemmings } = site.statistics;
    const isQuery = (phrase: Query) =>
      phrase.wanted.length === query.wanted.length && hasPhraseAt(query, 0, phrase, stemmings);
    for (const bet of site.settings?.bestBets ?? []) {
      const url = bet.queries.map(parsePhrase).some(isQuery) && normalizeUrl(bet.url, site.origin);
      if (!url || hits.has(url)) continue;
      const lexicon = lexiconFor(stemmings[0] ?? DEFAULT_STEMMING);
      const wanted = new Map(query.wanted.flatMap(({ words }) => words).map((raw, at) => [lexicon.word(raw).term, at]));
      const head = await readHeadAt(sql, site.id, url);
      if (!head && !bet.title) continue;
      const page = head && (await presentHit(texts, site, head, [], wanted, lexicon));
      const title = bet.title || page?.title || "";
      const snippet = bet.text || page?.snippet || "";
      const anchor = /#(.+)/.exec(bet.url)?.[1];
      hits.set(url, {
        ...page,
        site: site.name,
        url,
        title,
        titleHighlights: highlightsIn(title, wanted, lexicon),
        snippet,
        highlights: highlightsIn(snippet, wanted, lexicon),
        section: anchor ? { heading: title, anchor } : null,
        bestBet: true,
      });
    }
  }
  return [...hits.values()];
}
