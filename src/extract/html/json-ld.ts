/** What schema.org data says of the page itself. */
export interface LinkedData {
  isStory: boolean;
  published: string[];
  images: string[];
  categories: string[];
  siteNames: string[];
}

type Node = Record<string, unknown>;

const STORY = /^(?:Article|\w*NewsArticle|BlogPosting)$/;
/** Types that describe the site or someone behind it, whose image is a logo or portrait. */
const BYSTANDER = /^(?:WebSite|Person|\w*Organization|ImageObject|BreadcrumbList|Comment)$/;

export function readJsonLd(scripts: string[]): LinkedData {
  const tops = scripts.flatMap((script) => nodesOf(parse(script)));
  const nodes = tops.flatMap((node) => [node, ...nodesOf(node["@graph"])]);
  const ofType = (type: RegExp) => (node: Node) => stringsOf(node["@type"]).some((name) => type.test(name));
  const subjects = nodes.filter((node) => !ofType(BYSTANDER)(node));
  return {
    isStory: nodes.some(ofType(STORY)),
    published: subjects.flatMap((node) => stringsOf(node.datePublished)),
    images: subjects.flatMap((node) => stringsOf(node.image, "url")),
    categories: subjects.flatMap((node) => stringsOf(node.articleSection ?? node.category, "name")),
    siteNames: nodes.filter(ofType(/^WebSite$/)).flatMap((node) => stringsOf(node.name)),
  };
}

function parse(script: string): unknown {
  try {
    return JSON.parse(script);
  } catch {
    // Broken data is common, and no reason to refuse the page.
    return undefined;
  }
}

function nodesOf(value: unknown): Node[] {
  return [value].flat().filter((item): item is Node => typeof item === "object" && item !== null);
}

/** A property holds one value or a list, each a string or a node that has the string under `key`. */
function stringsOf(value: unknown, key = "@value"): string[] {
  return [value]
    .flat()
    .map((item) => (typeof item === "string" ? item : (item as Node | null | undefined)?.[key]))
    .filter((item) => typeof item === "string");
}
