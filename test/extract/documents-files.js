// Small documents, built from nothing.
import { crc32, deflateRawSync } from "node:zlib";

function numbers(...fields) {
  const bytes = Buffer.alloc(fields.length * 4);
  let at = 0;
  for (const [size, value] of fields) at = bytes.writeUIntLE(value, at, size);
  return bytes.subarray(0, at);
}

/** `sizes` overrides what the archive declares that its files unpack to. */
export function zip(files, sizes = {}) {
  const bodies = [];
  const directory = [];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, plain] = [Buffer.from(path), Buffer.from(content)];
    const packed = deflateRawSync(plain);
    const lengths = numbers([4, packed.length], [4, sizes[path] ?? plain.length], [2, name.length], [2, 0]);
    const header = Buffer.concat([numbers([2, 20], [2, 0], [2, 8], [4, 0], [4, crc32(plain)]), lengths]);
    directory.push(numbers([4, 0x02014b50], [2, 20]), header, Buffer.alloc(10), numbers([4, offset]), name);
    bodies.push(Buffer.concat([numbers([4, 0x04034b50]), header, name, packed]));
    offset += bodies.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const count = [2, bodies.length];
  const end = numbers([4, 0x06054b50], [4, 0], count, count, [4, listing.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, listing, end]);
}

/** Each is `[kind, target]`, and gets the id r0, r1 and so on. */
export function relationships(...list) {
  const one = ([kind, target], n) => `<Relationship Id="r${n}" Type="urn:relationships/${kind}" Target="${target}"/>`;
  return `<Relationships>${list.map(one).join("")}</Relationships>`;
}

export function office(main, files, sizes) {
  return zip(
    { "_rels/.rels": relationships(["officeDocument", main], ["core-properties", "core.xml"]), ...files },
    sizes,
  );
}

export const paragraph = (text, prefix = "w") =>
  `<${prefix}:p><${prefix}:r><${prefix}:t>${text}</${prefix}:t></${prefix}:r></${prefix}:p>`;

export function docx(body, files = {}, sizes = {}) {
  return office("word/document.xml", { "word/document.xml": `<w:document>${body}</w:document>`, ...files }, sizes);
}

export function openDocument(body, files = {}) {
  const content = `<office:document-content><office:body>${body}</office:body></office:document-content>`;
  return zip({ mimetype: "", "META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content, ...files });
}

/** Draws lines down a page. A line is text, or `[text, font size]`; an empty one leaves a gap. */
export function lines(...list) {
  const draw = (line) => {
    const [text, size] = Array.isArray(line) ? line : [line, 10];
    return `/F ${size} Tf 0 ${-1.2 * size} Td (${text}) Tj`;
  };
  return `BT 50 750 Td ${list.map(draw).join(" ")} ET`;
}

const HELVETICA = "/Subtype/Type1/BaseFont/Helvetica";

/** Each page is a content stream. The options go into the dictionaries of their names. */
export function pdf(pages, { info = "", catalog = "", page = "", stream = "", trailer = "", font = HELVETICA } = {}) {
  const objects = [
    `<</Type/Catalog/Pages 2 0 R${catalog}>>`,
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, n) => `${4 + 2 * n} 0 R`).join(" ")}]>>`,
    `<<${info}>>`,
    ...pages.flatMap((content, n) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F<</Type/Font${font}>>>>>>/Contents ${5 + 2 * n} 0 R${page}>>`,
      `<</Length ${content.length}${stream}>>\nstream\n${content.toString("latin1")}\nendstream`,
    ]),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R/Info 3 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

/** Text in a font that is not embedded, whose codes only the named one of Adobe's character maps explains. */
export function cjkPdf(characterMap, ordering, hex) {
  const glyphs = `/Type/Font/Subtype/CIDFontType0/BaseFont/Song/FontDescriptor<</FontName/Song/Flags 4>>
    /CIDSystemInfo<</Registry(Adobe)/Ordering(${ordering})/Supplement 2>>`;
  const font = `/Subtype/Type0/BaseFont/Song/Encoding/${characterMap}/DescendantFonts[<<${glyphs}>>]`;
  return pdf([`BT /F 10 Tf 50 750 Td <${hex}> Tj ET`], { font });
}

const KEY = `<${"ab".repeat(32)}>`;
export const encryptedPdf = () =>
  pdf([lines("secret")], { trailer: `/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${KEY}/U${KEY}>>` });
export const scannedPdf = () => pdf(["q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"]);
