// Makes a database table the whole source of a site. Only new and changed rows are read in full.
//
//   sites:
//     - name: products
//       public: true
//       plugins:
//         - path: ./sqlite-source.js
//           options: { file: /var/lib/shop/shop.db, url: "https://shop.example.com/products/" }
import Database from "better-sqlite3";

/** @type {import("freshdex").PluginFactory} */
export default ({ options: { file, url } }) => {
  const db = new Database(file, { readonly: true, fileMustExist: true });
  const product = db.prepare("SELECT name, description, category FROM products WHERE id = ?");
  return {
    documents: {
      *list() {
        for (const { id, updated_at } of db.prepare("SELECT id, updated_at FROM products").iterate()) {
          yield { url: url + id, version: updated_at, id };
        }
      },
      load({ id }) {
        const row = product.get(id);
        return row ? { title: row.name, text: row.description, fields: { category: row.category } } : null;
      },
    },
    finished: () => void db.close(),
  };
};
