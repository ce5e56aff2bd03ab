import { extractHtml } from "../../dist/extract/html/index.js";

export const extract = (html, contentType) => extractHtml(Buffer.from(html), { contentType });
export const blocks = (html) => extract(html).content.blocks;
export const texts = (html) => blocks(html).map((block) => block.text);
export const hrefs = (html) => extract(html).links.map((link) => link.href);
