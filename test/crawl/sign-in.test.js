import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { cli, hub, page, paths, redirect, scratch, serveSite, setUp, tally } from "../support/site.js";

const PASSWORD = "s3cret &=é";
Object.assign(process.env, { TEST_USER: "ann", TEST_PASSWORD: PASSWORD, TEST_TOKEN: "t0ken-value\n", TEST_BAD: "no" });
const token = { env: "TEST_TOKEN" };

function guard(routes, refuse) {
  const guarded = Object.entries(routes).map(([path, route]) => [path, (request) => refuse(request) ?? route]);
  return Object.fromEntries(guarded);
}

const loginPage = (csrf) => `<title>Sign in</title><form action="/search"><input name=q></form>
<form method=post action="/session"><input type=hidden name=csrf value="${csrf}"><input name=user>
<input type=password name=pass><button name=do value=in>In</button><button name=do value=cancel>No</button></form>`;

/** A site behind a form. `app.refusal` is what strangers get, and `app.wrong` what a wrong password gets. */
async function formSite(t, routes, refusal = redirect("/login?next=here", 302)) {
  const app = { sessions: new Set(), posts: 0, password: PASSWORD, served: 0, lifetime: Infinity };
  app.wrong = loginPage("again");
  app.refuse = ({ headers }) => {
    if (!app.sessions.has(/sid=([\w-]+)/.exec(headers.cookie)?.[1])) return refusal;
    if (++app.served % app.lifetime === 0) app.sessions.clear();
  };
  const context = await setUp(t, {
    ...guard(routes, app.refuse),
    "/login": () => {
      const csrf = randomUUID();
      return { body: loginPage(csrf), headers: { "set-cookie": `csrf=${csrf}` } };
    },
    "/session": async (request) => {
      app.posts++;
      const { csrf, ...form } = Object.fromEntries(new URLSearchParams(await text(request)));
      if (request.headers.cookie !== `csrf=${csrf}` || form.do !== "in") return 400;
      if (form.user !== "ann" || form.pass !== app.password) return app.wrong;
      const sid = randomUUID();
      app.sessions.add(sid);
      return { status: 303, headers: { location: "/", "set-cookie": [`sid=${sid}; HttpOnly`, "theme=dark"] } };
    },
  });
  const fields = { user: { env: "TEST_USER" }, pass: { env: "TEST_PASSWORD" } };
  return { ...context, app, auth: { form: { url: `${context.site.origin}/login`, fields } } };
}

const basic = `Basic ${Buffer.from(`ann:${PASSWORD}`).toString("base64")}`;
for (const [auth, header, value] of [
  [{ basic: { username: { env: "TEST_USER" }, password: { env: "TEST_PASSWORD" } } }, "authorization", basic],
  [{ bearer: token }, "authorization", "Bearer t0ken-value"],
  [{ headers: { "X-Api-Key": token } }, "x-api-key", "t0ken-value"],
  [{ cookies: { sid: token } }, "cookie", "sid=t0ken-value"],
]) {
  test(`${Object.keys(auth)} opens the site, makes it private and goes to no other origin`, async (t) => {
    const other = await serveSite(t, {});
    const routes = { ...hub(2), "/robots.txt": redirect(`${other.url}robots.txt`) };
    const refuse = ({ headers }) => (headers[header] === value ? undefined : 401);
    const { crawl, freshdex } = await setUp(t, guard(routes, refuse));
    assert.deepEqual(tally(await crawl({ auth, sitemaps: [`${other.url}map.xml`] })).added, 3);
    assert.equal((await freshdex.sites())[0].private, true);
    assert.ok(other.log.length > 1);
    for (const { headers } of other.log) assert.equal(headers[header], undefined);
  });
}

const REFUSALS = { 401: 401, 403: 403, "a redirect": undefined, "the form as 200": loginPage("x") };
for (const [name, refusal] of Object.entries(REFUSALS)) {
  test(`a session that ends with ${name} is renewed once for all requests`, async (t) => {
    const { crawl, app, auth } = await formSite(t, hub(40), refusal);
    app.lifetime = 30;
    assert.deepEqual(tally(await crawl({ auth })), { outcome: "complete", added: 41 });
    assert.equal(app.posts, 2);
  });
}

test("sessions shorter than a round of requests cost no page", async (t) => {
  const { crawl, app, auth } = await formSite(t, hub(40));
  app.lifetime = 5;
  assert.deepEqual(tally(await crawl({ auth })), { outcome: "complete", added: 41 });
});

test("forbidden pages go without another sign-in, and links to sign out are not requested", async (t) => {
  const exits = ["/logout", "/users/sign_out", "/w.php?action=logout&n=1", "/wiki/Special:UserLogout"];
  const routes = { ...hub(8), "/": page("Home", "Welcome.", [...paths(8), ...exits]) };
  const { crawl, app, auth, site } = await formSite(t, routes);
  await crawl({ auth });
  for (const path of paths(5)) site.routes[path] = 403;
  assert.deepEqual(tally(await crawl()), { outcome: "complete", unchanged: 4, removed: 5 });
  assert.equal(app.posts, 2);
  assert.ok(!site.requested().some((path) => exits.includes(path)));
});

test("a wrong password is tried once, fails the run and removes nothing", async (t) => {
  const { crawl, app, auth, indexed } = await formSite(t, hub(3));
  await crawl({ auth });
  app.password = "changed";
  const { outcome, message } = await crawl();
  assert.equal(outcome, "failed");
  assert.match(message, /the sign-in at \S+ failed: the form came back/);
  assert.equal(app.posts, 2);
  assert.equal((await indexed()).length, 4);
});

test("a renewal that fails makes the run incomplete and removes nothing", async (t) => {
  const { crawl, app, auth, site, indexed } = await formSite(t, hub(20));
  await crawl({ auth });
  site.routes["/p5"] = () => {
    app.password = "changed";
    app.sessions.clear();
    return 401;
  };
  const { outcome, message } = await crawl();
  assert.deepEqual([outcome, app.posts, (await indexed()).length], ["incomplete", 3, 21]);
  assert.match(message, /sign-in/);
});

test("with a public home page, a password refused in silence removes nothing", async (t) => {
  const { crawl, app, auth, site, indexed } = await formSite(t, hub(5));
  site.routes["/"] = hub(5)["/"];
  await crawl({ auth });
  Object.assign(app, { password: "changed", wrong: redirect("/", 303), posts: 0 });
  const { outcome, message } = await crawl();
  assert.deepEqual([outcome, app.posts, (await indexed()).length], ["incomplete", 2, 6]);
  assert.match(message, /the sign-in opens no page/);
});

test("with a public home page, a token that has expired removes nothing", async (t) => {
  const refuse = ({ url, headers }) =>
    url === "/" || headers.authorization === "Bearer t0ken-value" ? undefined : 401;
  const { crawl, indexed } = await setUp(t, guard(hub(3), refuse));
  await crawl({ auth: { bearer: token } });
  assert.equal((await crawl({ auth: { bearer: { env: "TEST_BAD" } } })).outcome, "incomplete");
  assert.equal((await indexed()).length, 4);
});

test("a form that posts to another origin is not sent", async (t) => {
  const other = await serveSite(t, {});
  const { crawl, auth, site } = await formSite(t, hub(1));
  site.routes["/login"] = loginPage("x").replace("/session", other.url);
  assert.match((await crawl({ auth })).message, /would send the password to/);
  assert.deepEqual(other.log, []);
});

test("stored settings refuse a literal secret, and a run names a variable that is not set", async (t) => {
  const { crawl } = await setUp(t, hub(1));
  await assert.rejects(crawl({ auth: { bearer: "abc" } }), /auth\.bearer: .*\{ env: "NAME" \}/);
  await assert.rejects(crawl({ proxy: "http://ann:abc@127.0.0.1:1" }), /proxy\.username: /);
  await assert.rejects(crawl({ auth: { bearer: "" } }), /not empty/);
  assert.match((await crawl({ auth: { bearer: { env: "TEST_UNSET" } } })).message, /TEST_UNSET.* is not set/);
});

test("a secret of the settings file is in no output and no stored file", async (t) => {
  const refuse = ({ headers }) => (headers.authorization === "Bearer t0ken-value" ? undefined : 401);
  const site = await serveSite(t, guard(hub(1), refuse));
  const folder = scratch();
  const yaml = `sites:\n- name: a\n  startUrls: ${site.url}\n  auth:\n    bearer: \${TEST_TOKEN}\n`;
  writeFileSync(join(folder, "freshdex.yaml"), yaml);
  const outputs = [];
  for (const args of [["crawl"], ["sites"], ["status"], ["explain", site.url]]) {
    const { code, stdout, stderr } = await cli(folder, [...args, "--json"]);
    assert.equal(code, 0);
    outputs.push(stdout, stderr);
  }
  const data = join(folder, ".freshdex");
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  outputs.push(...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")));
  assert.doesNotMatch(outputs.join(), /t0ken-value/);
});

test("a site that redirects to itself until its cookie comes back is crawled, and stays public", async (t) => {
  const check = ({ url, headers }) =>
    headers.cookie === "ok=1" ? undefined : { status: 302, headers: { location: url, "set-cookie": "ok=1" } };
  const { crawl, freshdex } = await setUp(t, guard(hub(3), check));
  assert.deepEqual(tally(await crawl()), { outcome: "complete", added: 4 });
  assert.equal((await freshdex.sites())[0].private, false);
});
