const CONTROLS = {
  search: "Search",
  placeholder: "Search this site",
  start: "Type to search",
  oneResult: "{count} result",
  results: "{count} results",
  none: "No results for “{query}”",
  noneHint: "Try fewer or other words.",
  didYouMean: "Did you mean {query}?",
  error: "Search is unavailable",
  busy: "Too many searches. One moment…",
  retry: "Try again",
  close: "Close",
  more: "More results",
  move: "Move",
  open: "Open",
  filters: "Filters",
  clearFilters: "Clear filters",
  relevance: "Best match",
  newest: "Newest",
  previous: "Previous",
  next: "Next",
  page: "Page {page} of {pages}",
};

const FILTERS = { site: "Site", section: "Section", language: "Language", type: "File type", date: "Date" };

const ENGLISH = { ...CONTROLS, ...FILTERS };

export type Strings = typeof ENGLISH & Record<string, string>;

/** In the order of the English strings: repeating the keys would cost every visitor bytes. */
export const TRANSLATIONS: Record<string, string> = {
  ar: "بحث|ابحث في هذا الموقع|اكتب للبحث|نتيجة واحدة|النتائج: {count}|لا توجد نتائج عن «{query}»|جرّب كلمات أقل أو كلمات أخرى.|هل تقصد {query}؟|البحث غير متاح|عمليات بحث كثيرة. انتظر لحظة…|أعد المحاولة|إغلاق|المزيد من النتائج|تنقّل|فتح|عوامل التصفية|مسح التصفية|الأكثر صلة|الأحدث|السابق|التالي|الصفحة {page} من {pages}|الموقع|القسم|اللغة|نوع الملف|التاريخ",
  de: "Suchen|Website durchsuchen|Suchbegriff eingeben|{count} Ergebnis|{count} Ergebnisse|Keine Ergebnisse für „{query}“|Versuchen Sie weniger oder andere Wörter.|Meinten Sie {query}?|Die Suche ist nicht verfügbar|Zu viele Anfragen. Einen Moment…|Erneut versuchen|Schließen|Weitere Ergebnisse|Auswählen|Öffnen|Filter|Filter entfernen|Relevanz|Neueste|Zurück|Weiter|Seite {page} von {pages}|Website|Bereich|Sprache|Dateityp|Datum",
  es: "Buscar|Buscar en este sitio|Escribe para buscar|{count} resultado|{count} resultados|No hay resultados para «{query}»|Prueba con menos palabras o con otras.|¿Quisiste decir {query}?|La búsqueda no está disponible|Demasiadas búsquedas. Un momento…|Reintentar|Cerrar|Más resultados|Navegar|Abrir|Filtros|Quitar filtros|Relevancia|Más recientes|Anterior|Siguiente|Página {page} de {pages}|Sitio|Sección|Idioma|Tipo de archivo|Fecha",
  fr: "Rechercher|Rechercher sur ce site|Saisissez votre recherche|{count} résultat|{count} résultats|Aucun résultat pour « {query} »|Essayez moins de mots, ou d’autres.|Vouliez-vous dire {query} ?|La recherche est indisponible|Trop de recherches. Un instant…|Réessayer|Fermer|Plus de résultats|Naviguer|Ouvrir|Filtres|Effacer les filtres|Pertinence|Plus récents|Précédent|Suivant|Page {page} sur {pages}|Site|Rubrique|Langue|Type de fichier|Date",
  ja: "検索|サイト内を検索|キーワードを入力してください|{count} 件|{count} 件|「{query}」は見つかりませんでした|別のキーワードをお試しください。|もしかして: {query}|検索を利用できません|しばらくお待ちください…|再試行|閉じる|さらに表示|移動|開く|絞り込み|絞り込みを解除|関連度順|新しい順|前へ|次へ|{page} / {pages} ページ|サイト|セクション|言語|ファイル形式|日付",
  sv: "Sök|Sök på webbplatsen|Skriv för att söka|{count} träff|{count} träffar|Inga träffar för ”{query}”|Prova färre eller andra ord.|Menade du {query}?|Sökningen är inte tillgänglig|För många sökningar. Ett ögonblick…|Försök igen|Stäng|Fler träffar|Flytta|Öppna|Filter|Rensa filter|Relevans|Senaste|Föregående|Nästa|Sida {page} av {pages}|Webbplats|Avdelning|Språk|Filtyp|Datum",
};

export interface Locale {
  language: string;
  strings: Strings;
}

/** The strings for a language tag such as `de-AT`: English where there are none, with `overrides` on top. */
export function localeOf(tag: string, overrides: Record<string, string> = {}): Locale {
  const primary = /^[a-z]{2,3}(?![a-z])/.exec(tag.toLowerCase())?.[0] ?? "en";
  const translated = TRANSLATIONS[primary]?.split("|");
  const builtIn = Object.entries(ENGLISH).map(([key, english], index) => [key, translated?.[index] ?? english]);
  // Screen readers pronounce the strings by this language, so it is the page's only if they are.
  const language = translated || overrides.results ? primary : "en";
  return { language, strings: { ...Object.fromEntries(builtIn), ...overrides } };
}

/** A site's own field may share its name with a control's string, as "start" and "page" do. */
export function filterTitle(name: string, { strings }: Locale): string {
  return (!(name in CONTROLS) && strings[name]) || name;
}

/** Puts values in the place of a string's `{names}`. */
export function fill<Value>(text: string, values: Record<string, Value>): (string | Value)[] {
  return text.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? (values[piece] ?? "") : piece));
}
