import assert from "node:assert/strict";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { listen } from "../server/served.js";
import { serveSite, setUp, until } from "../support/site.js";
import { php } from "./php.js";
import { needsWordPress, startWordPress } from "./wordpress.js";

const PLUGIN = new URL("../../examples/wordpress/freshdex-notify.php", import.meta.url);

test("the WordPress plug-in keeps search in step with a real blog", needsWordPress(), async (t) => {
  const blog = await startWordPress(t);
  mkdirSync(join(blog.root, "wp-content/mu-plugins"), { recursive: true });
  copyFileSync(PLUGIN, join(blog.root, "wp-content/mu-plugins/freshdex-notify.php"));
  const { freshdex, crawl, find } = await setUp(t, { ...blog, log: [] });
  await crawl();
  const [{ url }, key] = [await listen(t, freshdex), await freshdex.keys.forSite("notify")];

  // This PHP may make HTTP requests. WP_HTTP_BLOCK_EXTERNAL keeps them to the blog's own host, which is loopback.
  const edit = (code, server = url) =>
    php(["-d", "disable_functions=", "-d", "error_log=/dev/null"], {
      cwd: blog.root,
      input: `<?php $_SERVER['HTTP_HOST'] = '${new URL(blog.origin).host}';
        define('FRESHDEX_URL', '${server}'); define('FRESHDEX_NOTIFY_KEY', '${key}'); require 'wp-load.php'; ${code}`,
    });
  const id = await edit(`echo wp_insert_post(['post_title' => 'Walk', 'post_content' => 'We saw one avocet.',
    'post_author' => 1, 'post_date' => '2023-03-10 10:00:00', 'post_date_gmt' => '2023-03-10 10:00:00']);`);
  const update = (fields, server) => edit(`echo wp_update_post(['ID' => ${id}, ${fields}]);`, server);
  const finds = (word, ...paths) => until(async () => String(await find(word)) === String(paths));

  await t.test("a draft is not announced", async (t) => {
    const listener = await serveSite(t, {});
    await update("'post_excerpt' => 'Unfinished.'", listener.origin);
    assert.deepEqual(listener.requested(), []);
  });

  await t.test("publishing, editing and a new slug", async () => {
    await update("'post_status' => 'publish'");
    await finds("avocet", "/2023/03/walk/");
    await update("'post_content' => 'We saw one bittern.'");
    await finds("bittern", "/2023/03/walk/");
    await update("'post_name' => 'stroll'");
    await finds("bittern", "/2023/03/stroll/");
    assert.deepEqual(await find("avocet"), []);
  });

  await t.test("unpublishing, trashing and deleting", async () => {
    for (const withdraw of [
      `wp_update_post(['ID' => ${id}, 'post_status' => 'draft']);`,
      `wp_trash_post(${id});`,
      `wp_delete_post(${id}, true);`,
    ]) {
      await update("'post_status' => 'publish', 'post_name' => 'stroll'");
      await finds("bittern", "/2023/03/stroll/");
      await edit(withdraw);
      await finds("bittern");
    }
  });

  await t.test("saving works while Freshdex hangs, fails or is down", async (t) => {
    const broken = await serveSite(t, {});
    const save = () =>
      edit("wp_update_post(['ID' => 1, 'post_title' => 'Saved']); echo get_the_title(1);", broken.origin);
    for (const route of [() => undefined, 500]) {
      broken.everything = route;
      assert.equal(await save(), "Saved");
    }
    assert.deepEqual(broken.requested(), ["/api/notify", "/api/notify"]);
    broken.close();
    assert.equal(await save(), "Saved");
  });
});
