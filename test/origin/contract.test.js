import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ADAPTERS, serve } from "./adapters.js";

const MODIFIED = new Date("2025-02-03T07:05:09.750Z");
const [BEFORE, AT, AFTER] = ["08", "09", "10"].map((second) => `Mon, 03 Feb 2025 07:05:${second} GMT`);
const [INM, IMS, IM, IUS] = ["if-none-match", "if-modified-since", "if-match", "if-unmodified-since"];
const SIGN_INS = [{ cookie: "session=1" }, { authorization: "Bearer 1" }];

for (const [name, adapter] of Object.entries(ADAPTERS)) {
  /** A site of one page. Tests change `page`, what the lookup says, and `response`, what the handler does. */
  async function start(t, page, options = {}) {
    const site = { page, response: { body: "hello" }, renders: 0, errors: [] };
    const resolved = (value) => (typeof value === "function" ? value() : value);
    const all = { lookup: async () => resolved(site.page), onError: (error) => site.errors.push(error), ...options };
    const listener = await adapter(all, () => {
      site.renders++;
      return resolved(site.response);
    });
    Object.assign(site, await serve(t, listener));
    site.status = async (headers, method) => (await site.ask(headers, { method })).status;
    site.etag = async (headers) => (await site.ask(headers)).headers.etag;
    return site;
  }

  describe(name, () => {
    test("evaluates preconditions in the RFC's order, and renders only for a 200", async (t) => {
      const site = await start(t, MODIFIED);
      const first = await site.ask();
      assert.deepEqual([first.body, first.headers["last-modified"]], ["hello", AT]);
      const { etag } = first.headers;
      const bare = etag.slice(2);
      const cases = [
        [304, { [INM]: etag }],
        [304, { [INM]: bare }],
        [304, { [INM]: `"a,b", "",, ${etag} , W/"c"` }],
        [304, { [INM]: ['"a"', etag] }],
        [304, { [INM]: "*" }],
        [304, { [INM]: etag.replace(/"$/, '-gzip"') }],
        [304, { [INM]: etag, [IMS]: BEFORE }],
        [304, { [INM]: etag, "cache-control": "no-cache", pragma: "no-cache" }],
        [200, { [INM]: `w/${bare}` }],
        [200, { [INM]: bare.slice(1, -1) }],
        [200, { [INM]: '"*"' }],
        [200, { [INM]: '"other"', [IMS]: AFTER }],
        [304, { [IMS]: AT }],
        [304, { [IMS]: AFTER }],
        [304, { [IMS]: "Monday, 03-Feb-25 07:05:09 GMT" }],
        [304, { [IMS]: "Mon Feb  3 07:05:09 2025" }],
        [200, { [IMS]: BEFORE }],
        [200, { [IMS]: "Sunday, 06-Nov-94 08:49:37 GMT" }],
        [200, { [IMS]: [AFTER, AFTER] }],
        ...["2099", "2026-01-01T00:00:00Z", "Mon, 31 Feb 2025 07:05:09 GMT", ""].map((date) => [200, { [IMS]: date }]),
        [200, { [IM]: "*" }],
        [412, { [IM]: etag }],
        [412, { [IM]: '"other"', [INM]: etag }],
        [200, { [IM]: "*", [IUS]: BEFORE }],
        [412, { [IUS]: BEFORE, [INM]: etag }],
        [304, { [IUS]: AT, [INM]: etag }],
        [200, { [IUS]: "0" }],
      ];
      for (const method of ["GET", "HEAD"]) {
        for (const [expected, headers] of cases) {
          site.renders = 0;
          const outcome = [await site.status(headers, method), site.renders];
          assert.deepEqual(outcome, [expected, expected === 200 ? 1 : 0], `${method} ${JSON.stringify(headers)}`);
        }
      }
    });

    test("guards writes with 412, and never answers them 304", async (t) => {
      const site = await start(t, { version: 7n, modified: MODIFIED }, { strong: true, publicSeconds: 300 });
      const etag = await site.etag();
      assert.equal(await site.status({ [IM]: `"a", ${etag}` }, "PUT"), 200);
      assert.equal(await site.status({ [IM]: `W/${etag}` }, "PUT"), 412);
      assert.equal(await site.status({ [INM]: etag }, "POST"), 412);
      assert.equal(await site.status({ [INM]: "*" }, "PUT"), 412);
      assert.equal(await site.status({ [IUS]: BEFORE }, "DELETE"), 412);
      assert.equal(await site.status({ [IM]: '"a"' }, "OPTIONS"), 200);
      const posted = await site.ask({ [IMS]: AFTER }, { method: "POST" });
      assert.deepEqual([posted.status, posted.headers["cache-control"]], [200, undefined]);
      site.page = "missing";
      assert.equal(await site.status({ [INM]: "*" }, "PUT"), 200);
      assert.equal(await site.status({ [IM]: "*" }, "PUT"), 412);
    });

    test("a 304 repeats the 200's caching headers, and describes no content", async (t) => {
      const headers = { Vary: "Accept-Language", "Content-Location": "/en" };
      const site = await start(t, { modified: MODIFIED, headers }, { publicSeconds: 300 });
      const full = (await site.ask()).headers;
      const again = (await site.ask({ [INM]: full.etag })).headers;
      for (const sent of [full, again]) {
        assert.equal(sent["cache-control"], "public, max-age=300");
        assert.equal(Date.parse(sent.expires) - Date.parse(sent.date), 300_000);
        assert.equal(sent.vary, "Accept-Language, Cookie, Authorization");
        assert.deepEqual([sent["content-location"], sent.etag], ["/en", full.etag]);
      }
      assert.deepEqual([again["content-type"], again["content-length"]], [undefined, undefined]);
    });

    test("tells edits within a second apart, clamps a future date and ignores an invalid one", async (t) => {
      const site = await start(t, MODIFIED);
      const etag = await site.etag();
      site.page = { modified: MODIFIED.getTime() + 1 };
      assert.equal(await site.status({ [INM]: etag, [IMS]: AT }), 200);
      site.page = new Date(Date.now() + 3_600_000);
      const { headers } = await site.ask();
      assert.equal(headers["last-modified"], headers.date);
      assert.equal(await site.status({ [INM]: headers.etag }), 304);
      site.page = new Date("soon");
      const undated = await site.ask({ [IMS]: AFTER });
      assert.deepEqual([undated.status, undated.headers["last-modified"]], [200, undefined]);
    });

    test("a new template makes the page new, by tag and by date", async (t) => {
      for (const [before, after] of [
        ["v1", "v2"],
        [new Date("2025-03-01"), new Date("2025-04-01")],
      ]) {
        const { headers } = await (await start(t, MODIFIED, { template: before })).ask();
        const restarted = await start(t, MODIFIED, { template: before });
        assert.equal(await restarted.status({ [INM]: headers.etag }), 304);
        const released = await start(t, MODIFIED, { template: after });
        assert.equal(await released.status({ [INM]: headers.etag }), 200);
        assert.equal(await released.status({ [IMS]: headers["last-modified"] }), 200);
      }
    });

    test("refusals and failures come before preconditions, and an exception is never a 404", async (t) => {
      const site = await start(t, MODIFIED, { publicSeconds: 300 });
      const fail = () => Promise.reject(Object.assign(new Error("database down"), { status: 404, statusCode: 404 }));
      for (const [page, expected] of [
        ["missing", 404],
        ["gone", 410],
        ["denied", 403],
        [fail, 500],
        ["v3", 500],
      ]) {
        site.page = page;
        const { status, headers } = await site.ask({ [INM]: "*" });
        assert.deepEqual([status, headers["cache-control"], headers.etag], [expected, "private, no-store", undefined]);
      }
      assert.equal(site.renders, 0);
      assert.match(site.errors.join(), /database down.*lookup returned v3/);

      site.page = MODIFIED;
      for (const [response, expected] of [
        [() => Promise.reject(new Error("template broke")), 500],
        [{ status: 503, body: "later" }, 503],
        [{ status: 302, headers: { location: "/b" }, body: "" }, 302],
      ]) {
        site.response = response;
        const { status, headers } = await site.ask();
        assert.deepEqual([status, headers["last-modified"], headers.expires], [expected, undefined, undefined]);
        assert.doesNotMatch(headers["cache-control"] ?? "", /public/);
      }
    });

    test("a signed-in view is private, and the anonymous one's validators do not fit it", async (t) => {
      for (const page of [MODIFIED, {}]) {
        const site = await start(t, page, { publicSeconds: 300 });
        site.response = { body: "hello", headers: { "cache-control": "public, max-age=60", "last-modified": AT } };
        const anonymous = await site.etag();
        for (const signIn of SIGN_INS) {
          const { status, headers } = await site.ask({ ...signIn, [INM]: anonymous });
          assert.deepEqual([status, headers["cache-control"]], [200, "private, no-cache"]);
          assert.equal(await site.status({ ...signIn, [IMS]: AFTER }), 200);
          assert.equal(await site.status({ ...signIn, [INM]: headers.etag }), 304);
          assert.equal(await site.status({ [INM]: headers.etag }), 200);
        }
      }
    });

    test("a named viewer gets a 304 without rendering, and another viewer does not", async (t) => {
      const site = await start(t, { modified: MODIFIED, viewer: "ann" }, { publicSeconds: 300 });
      const { status, headers } = await site.ask({ [INM]: await site.etag() });
      assert.deepEqual([status, site.renders, headers["cache-control"]], [304, 1, "private, no-cache"]);
      site.page = { modified: MODIFIED, viewer: "bo" };
      assert.equal(await site.status({ [INM]: headers.etag }), 200);
      assert.equal(await site.status({ [IMS]: AFTER }), 200);
    });

    test("signedIn can say that a cookie is no sign-in", async (t) => {
      const site = await start(t, MODIFIED, { signedIn: () => false });
      assert.equal(await site.status({ cookie: "theme=dark", [IMS]: AT }), 304);
    });

    test("previews, unknown pages and responses that set a cookie are never public", async (t) => {
      const site = await start(t, { modified: MODIFIED, preview: true }, { publicSeconds: 300 });
      const { status, headers } = await site.ask({ [IMS]: AFTER });
      assert.deepEqual([status, headers["cache-control"], headers.etag], [200, "private, no-store", undefined]);
      site.page = undefined;
      assert.equal((await site.ask()).headers["cache-control"], "no-cache");
      site.page = MODIFIED;
      site.response = { body: "hello", headers: { "set-cookie": "session=1" } };
      const withCookie = (await site.ask()).headers;
      assert.deepEqual([withCookie["cache-control"], withCookie.expires], ["private, no-cache", undefined]);
      const again = await site.ask({ [INM]: withCookie.etag });
      assert.deepEqual([again.status, again.headers["cache-control"]], [304, undefined]);
    });

    test("with no lookup, the ETag comes from the body, however that is cut up", async (t) => {
      const site = await start(t, undefined, { lookup: undefined });
      const etag = await site.etag();
      const again = await site.ask({ [INM]: etag, "cache-control": "no-cache" });
      assert.deepEqual([again.status, again.headers.etag, again.headers["content-type"]], [304, etag, undefined]);
      assert.ok([etag, undefined].includes((await site.ask({}, { method: "HEAD" })).headers.etag));
      const refused = await site.ask({ [IM]: '"other"' });
      assert.deepEqual([refused.status, refused.body], [412, ""]);
      site.response = { body: "hellO" };
      assert.equal((await site.ask({ [INM]: etag })).body, "hellO");
      site.response = { status: 404, body: "hello" };
      assert.equal(await site.status({ [INM]: "*" }), 404);

      site.response = { body: ["hé", "llo ", "world"] };
      const streamed = await site.ask();
      assert.equal(streamed.body, "héllo world");
      site.response = { body: ["héllo wor", "ld"] };
      assert.equal(await site.status({ [INM]: streamed.headers.etag }), 304);
    });

    test("a long or slow body flows on, whole and untagged, before it has ended", async (t) => {
      const site = await start(t, undefined, { maxBodyBytes: 1000 });
      for (const start of ["x", "x".repeat(200_000)]) {
        const gate = new EventTarget();
        const opened = once(gate, "open");
        async function* body() {
          yield "<";
          yield start;
          await opened;
          yield ">";
        }
        site.response = { body: body() };
        const response = await site.open();
        gate.dispatchEvent(new Event("open"));
        assert.deepEqual([response.headers.etag, await text(response)], [undefined, `<${start}>`]);
      }
    });

    test("a body that fails halfway never arrives as a whole 200", async (t) => {
      const site = await start(t, undefined);
      async function* body() {
        yield "half";
        await sleep(5);
        throw new Error("cut off");
      }
      site.response = { body: body() };
      assert.ok([500, "ECONNRESET"].includes(await site.status().catch((error) => error.code)));
    });
  });
}
