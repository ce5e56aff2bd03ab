import assert from "node:assert/strict";
import { test } from "node:test";
import { isCmsAction } from "../../dist/site/cms.js";

const reasonFor = (path) => isCmsAction(new URL(path, "https://example.com").href);

test("a URL that operates a CMS gets its reason", () => {
  for (const [reason, paths] of [
    [/edit/, "/w/index.php?title=A&action=edit /doku.php?id=a&do=edit /node/7/edit /pages/editpage.action?pageId=1"],
    [/history/, "/index.php?title=A&oldid=5 /?title=A&action=history /doku.php?id=a&rev=1700000000 /node/7/revisions"],
    [/sign-in/, "/wp-login.php /index.php?title=Special:UserLogin /ucp.php?mode=login /user/login?destination=/a"],
    [/random/, "/wiki/Special:Random"],
    [/reply/, "/post/?replytocom=4 /posting.php?mode=reply&t=1 /comment/reply/node/7/comment"],
    [/print/, "/index.php?title=A&printable=yes /t/topic/12/print /doku.php?do=export_raw&id=a"],
    [/feed/, "/comments/feed/ /2023/03/post/feed/ /?feed=rss2 /index.php?format=feed&type=rss"],
    [/API/, "/wp-json/wp/v2/posts /xmlrpc.php?rsd /w/api.php?action=rsd"],
    [/tool/, "/wp-admin/ /wiki/Spécial:Recherche /wiki/Special:WhatLinksHere/A /lib/exe/detail.php?media=a"],
  ]) {
    for (const path of paths.split(" ")) assert.match(reasonFor(path) ?? "none", reason, path);
  }
});

test("an article is never taken for one", () => {
  const paths = `/docs/history /about/history.html /guides/login /wiki/Edit_distance /api/random.html /animals/feed/
    /wiki/Special_relativity /wiki/Special:AllPages /index.php?title=History /doku.php?id=login /?p=7 /node/7 /t/edit/12
    /lib/exe/fetch.php?media=a.pdf /print/2024 /blog/wp-admin-tips /index.php?action=editorial /part?rev=2 /docs/api.php
    /pages/viewpage.action?pageId=1 /viewtopic.php?t=1&start=10 /docs/component/users`;
  for (const path of paths.split(/\s+/)) assert.equal(reasonFor(path), null, path);
});
