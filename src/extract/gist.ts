// Rough likenesses of short pages, by which "not found" pages and endless empty ones are known.
import { mayBeInSeries } from "../site/url.js";
import { digest, shortHash } from "./hash.js";
import type { Content } from "./types.js";

export interface Gist {
  /** The same for pages that differ only in dates and their own number. Null for a long page. */
  rough: number | null;
  /** The same only for the same words, their own URL aside. Null for a long page. */
  exact: string | null;
  /** "titled": the page is all about not having been found. "mentions": it might be. */
  notFound: "titled" | "mentions" | null;
}

const SHORT_PAGE_CHARS = 4_000;
const STUB_CHARS = 400;
const NOT_FOUND =
  /\b404\b|not found|(?:not|n['’]t) (?:be )?(?:exist|f(?:i|ou)nd)|no longer (?:exists|available)|no such|nothing (?:was )?found|nicht gefunden|existiert nicht|introuvable|non trouvée?|n['’]existe pas|no encontrad|non trovat|não encontrad|niet gevonden|hittades inte|inte hitta|finns inte|ikke fun[dn]et|ei löyty|nie znaleziono|nenalezena|не найден|見つかりません|未找到|找不到|不存在|찾을 수 없/i;
/** Only of pages and the like: "Printer not found" is the title of an article. */
const NOT_FOUND_TITLE =
  /^(?:(?:error|oops|sorry|404)\W*){0,3}(?:404\W+error|error\W+404|(?:(?:web)?page |product |article |item |post |content )?not found|(?:seite )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|sidan hittades inte)(?:\W+(?:404|error))*[.!)]*(?:\s+[|–—·-]\s.*)?$/i;
/** What a calendar shows of itself: days, years, ordinals and times of day. */
const CALENDAR_NUMBER = /^(?:(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?|(?:19|2[01])\d\d|\d+(?::\d\d)+)$/;

const WORD = /\d+(?:[.,:]\d+)+|[\p{L}\p{N}]+/gu;
const NINE = 57;

const dateWordsByLanguage = new Map<string, Set<string>>();

/** The names of months and weekdays, long and short, in English and the page's language. */
function dateWordsOf(language: string): Set<string> {
  const code = /^[a-z]{2,3}(?![a-z])/.exec(language)?.[0] ?? "en";
  let words = dateWordsByLanguage.get(code);
  if (!words) {
    const names = [code, "en"].flatMap((locale) =>
      (["long", "short"] as const).flatMap((style) => {
        const format = new Intl.DateTimeFormat(locale, { month: style, weekday: style, day: "numeric" });
        return Array.from({ length: 24 }, (_, step) => format.format(Date.UTC(2001, 0, 2 + step * 15)));
      }),
    );
    words = new Set(
      names
        .join(" ")
        .toLowerCase()
        .match(/\p{L}+/gu),
    );
    dateWordsByLanguage.set(code, words);
  }
  return words;
}

function withoutUrl(text: string, url: string): string {
  const { pathname, search, searchParams } = new URL(url);
  const last = pathname.split("/").findLast(Boolean) ?? "";
  const echoes = [url, pathname + search, pathname, pathname.slice(1), last, ...searchParams.values()];
  return echoes.reduce((rest, echo) => (echo ? rest.replaceAll(echo, "") : rest), text);
}

/** The text without what a calendar or a numbered series changes from page to page. */
function tellingWords(text: string, url: string, language: string): string {
  const inUrl = new Set(url.match(/\d+/g)?.map(Number));
  const dateWords = dateWordsOf(language);
  const isTelling = (word: string): boolean => {
    if (word.charCodeAt(0) > NINE) return !dateWords.has(word);
    // A page's number shows beside those of the pages before and after it.
    return !CALENDAR_NUMBER.test(word) && ![-1, 0, 1].some((step) => inUrl.has(Number(word) + step));
  };
  return text.toLowerCase().match(WORD)?.filter(isTelling).join(" ") ?? text;
}

export function gistOf(url: string, { title, blocks, language }: Content): Gist {
  const chars = blocks.reduce((sum, block) => sum + block.text.length, 0);
  if (chars > SHORT_PAGE_CHARS) return { rough: null, exact: null, notFound: null };
  const text = [title, ...blocks.map((block) => block.text)].join("\n");
  const heading = blocks.find(({ level }) => level)?.text ?? "";
  // A page at /errors/404 is about that status, and is there.
  const titled =
    text.length < STUB_CHARS &&
    !/404|not.?found/i.test(url) &&
    [title, heading].some((line) => NOT_FOUND_TITLE.test(line));
  const notFound = titled ? "titled" : NOT_FOUND.test(text) ? "mentions" : null;
  const rough = shortHash(mayBeInSeries(url) ? tellingWords(text, url, language) : text) | 0;
  // Error pages show request ids and times.
  const steady = notFound ? withoutUrl(text, url).replace(/(?<!\S)[^\s\d]*\d\S*/g, "") : text;
  return { rough, exact: digest(steady), notFound };
}
