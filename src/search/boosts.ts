// The owner's boosts: by path from the settings, and page by page from plug-ins and the extractor.
import { patternFinder } from "../site/pattern.js";
import { pathOf } from "../site/url.js";
import type { DocumentHead } from "../store/documents.js";
import { FOLDER, folderIn } from "./attributes.js";
import { all, any, without } from "./clauses.js";
import type { Boost, Clause } from "./engine.js";
import { attributeKey, LIFTED_KEY } from "./keys.js";
import type { IndexedSite } from "./matcher.js";

/** Above any score, so that it can be taken off again: a lift only gets a page looked at. */
export const LIFT = 100;

/** The first pattern that matches decides. Undefined when every page's factor is 1. */
export function factorFinder({ settings, hasBoosts }: IndexedSite): ((head: DocumentHead) => number) | undefined {
  const boosts = settings?.boosts ?? {};
  const patterns = Object.keys(boosts);
  if (patterns.length === 0 && !hasBoosts) return undefined;
  const find = patternFinder(patterns);
  return ({ url, boost = 1 }) => boost * (boosts[find(pathOf(url)) ?? ""] ?? 1);
}

/** Brings favoured pages among the candidates, however many others match. The engine knows folders, not patterns. */
export function liftsFor({ settings, hasBoosts }: IndexedSite, match: Clause): Boost[] {
  const boosts = Object.entries(settings?.boosts ?? {});
  const keyOf = ([pattern]: [string, number]) => attributeKey(FOLDER, folderIn(pattern.split("*", 1)[0] as string));
  const raised = [...boosts.filter(([, factor]) => factor > 1).map(keyOf), ...(hasBoosts ? [LIFTED_KEY] : [])];
  const lowered = boosts.filter(([pattern, factor]) => factor < 1 && /^[^*]*\/\*$/.test(pattern)).map(keyOf);
  const clauses = [raised.length > 0 && all([match, any(raised)]), lowered.length > 0 && without(match, lowered)];
  return clauses.flatMap((clause) => (clause ? { on: "page", weight: LIFT, clause } : []));
}
