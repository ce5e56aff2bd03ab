import { Span } from "./digest.js";
import type { Profile } from "./engine.js";
import type { Evidence } from "./evidence.js";

/** What each feature adds to a page's score, when it is all there. */
export const WEIGHTS = {
  text: 1,
  section: 0.2,
  proximity: 0.35,
  exactTitle: 10,
  titleInQuery: 0.4,
  qualifiedName: 1.5,
  title: 0.3,
  titleSegment: 0.1,
  heading: 0.15,
  anchoredTerm: 0.8,
  term: 0.25,
  label: 0.2,
  signature: 0.45,
  anyName: 0.2,
  anchor: 0.2,
  url: 0.1,
  inlinkText: 0.25,
  inlinks: 0.35,
  depth: 0.05,
};

type Feature = keyof typeof WEIGHTS;

const FEATURES = Object.keys(WEIGHTS) as Feature[];
/** Assumed until a run has worked out a page's depth. */
const USUAL_DEPTH = 3;

/** Each from 0 to about 1, so that scores from different sites compare. */
function features(evidence: Evidence, { inlinks, depth }: Profile): Record<Feature, number> {
  const fit = (kind: number) => evidence.fit[kind] as number;
  const term = Math.max(fit(Span.term), fit(Span.anchoredTerm), fit(Span.heading));
  return {
    text: evidence.text,
    section: evidence.section,
    proximity: evidence.proximity,
    exactTitle: evidence.exactTitle ? 1 : 0,
    titleInQuery: evidence.titleInQuery ? 1 : 0,
    qualifiedName: evidence.namesPage || evidence.namesMember ? 1 : 0,
    title: fit(Span.title),
    titleSegment: Math.max(fit(Span.title), fit(Span.titleSegment)),
    heading: fit(Span.heading),
    anchoredTerm: fit(Span.anchoredTerm),
    term,
    label: fit(Span.label),
    signature: fit(Span.signature),
    anyName: Math.max(term, fit(Span.title), fit(Span.label), fit(Span.signature)),
    anchor: fit(Span.anchor),
    url: fit(Span.url),
    inlinkText: fit(Span.inlink),
    inlinks: 1 - 1 / (1 + Math.log1p(inlinks ?? 0) / 3),
    depth: 1 / (1 + (depth ?? USUAL_DEPTH) / USUAL_DEPTH),
  };
}

export function scoreOf(evidence: Evidence, profile: Profile): number {
  const found = features(evidence, profile);
  return FEATURES.reduce((score, feature) => score + WEIGHTS[feature] * found[feature], 0);
}
