import assert from "node:assert/strict";
import { test } from "node:test";
import { changes, NO_CHANGES, ownerOf } from "./owner.js";
import { needsWordPress, startWordPress } from "./wordpress.js";

const BIRDS = "avocet bittern curlew dunlin egret fulmar gannet heron ibis jackdaw kestrel lapwing".split(" ");

test("a real WordPress, with default settings", needsWordPress(), async (t) => {
  const blog = await startWordPress(t);
  await blog.evaluate(`
    $publish = fn($title, $text, $more = []) => wp_insert_post($more + ['post_title' => $title, 'post_content' => $text,
      'post_status' => 'publish', 'post_author' => 1, 'post_date' => '2023-03-10 10:00:00']);
    foreach (${JSON.stringify(BIRDS)} as $n => $bird) {
      $publish("Walk $n", "<p>We saw one $bird by the estuary.</p>",
        ['tags_input' => ['estuary'], 'post_date' => '2023-03-' . (10 + $n) . ' 10:00:00']);
    }
    $publish('Журавль', '<p>Серый журавль.</p>');
    $publish('Tides', '<p>High water is at noon.</p>');
    $publish('Boots', '<p>The path is muddy.</p>');
    $publish('Nest sites', '<p>Under the pier.</p>', ['post_password' => 'open']);`);
  const owner = ownerOf(blog);

  await t.test("each post is one hit, under its own title", async () => {
    const report = await owner.crawl();
    assert.deepEqual([report.outcome, report.errors], ["complete", 0]);
    const pages = await owner.pages();
    BIRDS.forEach((bird, n) => {
      const found = pages.filter(({ text }) => text.includes(bird)).map(({ path, title }) => [path, title]);
      assert.deepEqual(found, [[`/2023/03/walk-${n}/`, `Walk ${n}`]]);
    });
    assert.deepEqual(await owner.find("журавль"), ["/2023/03/журавль/"]);
    assert.deepEqual(
      pages.filter(({ path, text }) => /nest-sites|wp-|feed|\?/.test(path) || /Leave a Reply|password/.test(text)),
      [],
    );
    assert.deepEqual(
      blog.requested().filter((path) => /replytocom|wp-login|wp-admin|wp-json/.test(path)),
      [],
    );
  });

  await t.test("a tag's listing ranks below its posts", async () => {
    const hits = await owner.find("estuary");
    assert.ok(hits.indexOf("/tag/estuary/") >= BIRDS.length, hits.join(" "));
  });

  await t.test("an untouched recrawl changes nothing", async () => {
    assert.deepEqual(changes(await owner.crawl()), NO_CHANGES);
  });

  await t.test("an edit and a deletion show after the next crawl", async () => {
    await blog.evaluate(`
      $idOf = fn($slug) => get_page_by_path($slug, OBJECT, 'post')->ID;
      wp_update_post(['ID' => $idOf('walk-3'), 'post_content' => '<p>It was a sanderling after all.</p>']);
      wp_delete_post($idOf('walk-5'), true);`);
    assert.deepEqual(changes(await owner.crawl()), { ...NO_CHANGES, updated: 1, removed: 1 });
    assert.deepEqual(await owner.find("sanderling"), ["/2023/03/walk-3/"]);
    assert.deepEqual(await owner.find("fulmar"), []);
  });

  await t.test("the report names the setting that discourages search engines", async () => {
    await blog.evaluate("update_option('blog_public', 0);");
    assert.match((await ownerOf(blog).crawl()).message, /Discourage search engines/);
  });
});
