// Files each page under a category by its path, lifts or lowers it, and keeps drafts out.
//
//   plugins:
//     - path: ./categories.js
//       options:
//         folders:
//           /guides/: { category: Guide, boost: 2 }
//           /archive/: { category: Archive, boost: 0.5 }

/** @type {import("freshdex").PluginFactory} */
export default ({ options: { folders = {} } }) => ({
  page(page) {
    if (/^draft\b/i.test(page.title)) return null;
    const { pathname } = new URL(page.url);
    const [, rule] = Object.entries(folders).find(([folder]) => pathname.startsWith(folder)) ?? [];
    if (!rule) return page;
    return { ...page, boost: rule.boost, fields: { ...page.fields, category: [rule.category] } };
  },
});
