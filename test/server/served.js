// Crawled loopback sites behind the real server.
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { startServer } from "../../dist/server/server.js";
import { page, serveSite, setUp } from "../support/site.js";

export const MARKUP = `<img src=x onerror="window.ran=1"> &amp; 'it' __ais-highlight__`;
const ESCAPED = MARKUP.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

const dated = (day) => `<meta property="article:published_time" content="${day}">`;

function teaPages() {
  const pages = {
    "/green-teas/sencha": page("Sencha", "A steamed tea from Japan.", [], dated("2021-03-04")),
    "/green-teas/matcha": page("Matcha", "A powdered tea for whisking.", [], dated("2024-05-06")),
    "/black/assam": page("Assam", `A malty tea.</p><h2 id="steep">Steeping</h2><p>Pour boiling water over it.`),
    "/odd": page(`Odd ${ESCAPED}`, `Opening.</p><h2 id='"x'>Part ${ESCAPED}</h2><p>Peculiar ${ESCAPED}`),
  };
  return { "/": page("Home", "Welcome.", Object.keys(pages)), ...pages };
}

/** `docs` and `shop` are public, and `staff` is private. All three have the word "tea". */
export async function serveSites(t, options = {}) {
  const { site: docs, freshdex, ...rest } = await setUp(t, teaPages());
  const shop = await serveSite(t, { "/": page("Kettles", "Boil water for tea.") });
  const staff = await serveSite(t, { "/": page("Salaries", "The tea taster earns zillions.") });
  process.env.STAFF_TOKEN = "secret";
  await Promise.all([
    freshdex.crawl(docs.url, { site: "docs" }),
    freshdex.crawl(shop.url, { site: "shop" }),
    freshdex.crawl(staff.url, { site: "staff", auth: { bearer: { env: "STAFF_TOKEN" } } }),
  ]);
  const key = await freshdex.keys.forSite("search", "staff");
  return { ...rest, freshdex, docs, shop, staff, key, ...(await listen(t, freshdex, options)) };
}

/** `ask` can set any header, which `fetch` cannot. With a `body` it posts. */
export async function listen(t, freshdex, options = {}) {
  const server = await startServer(freshdex, { port: 0, host: "127.0.0.1", ...options });
  t.after(() => server.close());
  async function ask(path, { body, method = body === undefined ? "GET" : "POST", ...headers } = {}) {
    const sent = request(server.url + path, { method, headers });
    const [response] = await once(sent.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
    const answer = await text(response);
    const json = answer && /json/.test(response.headers["content-type"]) ? JSON.parse(answer) : undefined;
    return { status: response.statusCode, headers: response.headers, text: answer, json };
  }
  return { url: server.url, ask };
}

export const titles = ({ hits }) => hits.map(({ title }) => title).sort();
