import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { extractDocument } from "../../dist/extract/documents/index.js";
import { isHtml, isOfficeSupportFile, isReadable } from "../../dist/extract/formats.js";
import {
  cjkPdf,
  docx,
  encryptedPdf,
  lines,
  office,
  openDocument,
  paragraph,
  pdf,
  relationships,
  scannedPdf,
  zip,
} from "./documents-files.js";

const OCTETS = "application/octet-stream";
const read = (bytes, name = "download", contentType = OCTETS) =>
  extractDocument(Buffer.from(bytes), { url: `https://example.com/${name}`, contentType });
const outline = ({ content }) => content.blocks.map(({ text, level = 0 }) => "#".repeat(level) + text);
const refusal = (message) => ({ name: "Refusal", message });

test("a PDF gives paragraphs, each with an anchor that leads to its page", async () => {
  const first = lines("A well-known rule on hyphen-", "ation is well-", "known to all.", "", "Next paragraph.");
  const file = pdf([first, "", lines(["Results", 16], "They were good.")], {
    info: "/Title(Field notes)/CreationDate(D:20240305101500Z)",
    catalog: "/Lang(en-GB)",
    page: "/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(more.html)>>>>]",
  });
  const { content, links } = await read(file);
  assert.deepEqual(content, {
    title: "Field notes",
    description: "",
    language: "en-gb",
    date: "2024-03-05",
    fields: { type: ["pdf"] },
    blocks: [
      { text: "A well-known rule on hyphenation is well-known to all.", anchor: "page=1" },
      { text: "Next paragraph.", anchor: "page=1" },
      { text: "Results", level: 2, anchor: "page=3" },
      { text: "They were good.", anchor: "page=3" },
    ],
  });
  assert.equal(links[0].href, "more.html");
});

test("a footnote's mark or a line's number in a PDF is no part of the word beside it", async () => {
  const raised = (text) => `/F 7 Tf 4 Ts (${text}) Tj /F 10 Tf 0 Ts`;
  const body = `(Tides) Tj ${raised(12)} ( cover 10) Tj ${raised(6)} ( km) Tj ${raised(2)}`;
  const file = pdf([`BT /F 10 Tf 50 750 Td ${body} 0 -600 Td ${raised(12)} (Spring tides) Tj -30 0 Td (7) Tj ET`]);
  assert.deepEqual(outline(await read(file)).slice(-2), ["Tides 12 cover 10 6 km2", "12 Spring tides 7"]);
  assert.equal((await read("Tide tables†\n\nFor the year.", "a.txt")).content.title, "Tide tables");
});

test("a PDF that uses Adobe's predefined character maps gives its text", async () => {
  for (const [characterMap, ordering, hex, text] of [
    ["90ms-RKSJ-H", "Japan1", "93fa967b8cea", "日本語"],
    ["UniJIS-UCS2-V", "Japan1", "65e5672c8a9e", "日本語"],
    ["GBK-EUC-H", "GB1", "d6d0cec4", "中文"],
    ["ETen-B5-H", "CNS1", "a4a4a4e5", "中文"],
    ["KSCms-UHC-H", "Korea1", "c7d1b1db", "한글"],
  ]) {
    assert.equal(outline(await read(cjkPdf(characterMap, ordering, hex))).at(-1), text, characterMap);
  }
});

test("a junk title gives way to the first line, and a long first line to the file name", async () => {
  for (const junk of ["", "Microsoft Word - draft3.doc", "Untitled-1", "report.indd", "PowerPoint Presentation"]) {
    assert.equal((await read(pdf([lines("Tide tables")], { info: `/Title(${junk})` }))).content.title, "Tide tables");
  }
  assert.equal((await read("word ".repeat(50), "Annual_report%202024.txt")).content.title, "Annual report 2024");
});

test("Word gives headings, tables, notes and footers, and nothing that a reader would not see", async () => {
  const box = `<mc:Choice>${paragraph("Box")}</mc:Choice><mc:Fallback>${paragraph("Box")}</mc:Fallback>`;
  const body = `<w:p><w:pPr><w:pStyle w:val="Kop1"/></w:pPr><w:r><w:t>Plan</w:t></w:r></w:p>
    <w:p><w:r><w:t>Un</w:t>${box}</w:r><w:r><w:t>split</w:t><w:tab/><w:instrText>SEQ</w:instrText><w:t>text</w:t></w:r>
    <w:del><w:r><w:delText>gone</w:delText></w:r></w:del><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r></w:p>
    <w:tbl><w:tr><w:tc>${paragraph("Cell")}</w:tc></w:tr></w:tbl>`;
  const page = await read(
    docx(body, {
      "core.xml": "<cp:core><dc:title/><dcterms:created>2023-01-02T03:04:05Z</dcterms:created></cp:core>",
      "word/_rels/document.xml.rels": relationships(
        ["styles", "s.xml"],
        ["footer", "f.xml"],
        ["footnotes", "/word/n.xml"],
        ["hyperlink", "/next"],
      ),
      "word/s.xml":
        '<w:styles><w:lang w:val="nl-NL"/><w:style w:styleId="Kop1"><w:name w:val="heading 1"/></w:style></w:styles>',
      "word/f.xml": `<w:ftr>${paragraph("Footer")}</w:ftr>`,
      "word/n.xml": `<w:footnotes>${paragraph("Note")}</w:footnotes>`,
    }),
  );
  assert.deepEqual(outline(page), ["#Plan", "Unsplit text", "Box", "Cell", "Note", "Footer"]);
  const { title, language, date, fields } = page.content;
  assert.deepEqual(
    [title, language, date, fields.type, page.links[0].href],
    ["Plan", "nl-nl", "2023-01-02", ["docx"], "/next"],
  );
});

test("PowerPoint gives slides in the order shown, each with its notes", async () => {
  const file = office("ppt/p.xml", {
    "ppt/p.xml": '<p:presentation><p:sldId id="7" r:id="r1"/><p:sldId id="8" r:id="r0"/></p:presentation>',
    "ppt/_rels/p.xml.rels": relationships(["slide", "a.xml"], ["slide", "b.xml"]),
    "ppt/a.xml": `<p:sld>${paragraph("Last", "a")}</p:sld>`,
    "ppt/b.xml": `<p:sld><p:sp><p:ph type="title"/>${paragraph("First", "a")}</p:sp>${paragraph("Body", "a")}</p:sld>`,
    "ppt/_rels/b.xml.rels": relationships(["notesSlide", "n.xml"]),
    "ppt/n.xml": `<p:notes>${paragraph("Say this", "a")}</p:notes>`,
  });
  assert.deepEqual(outline(await read(file)), ["##First", "Body", "Say this", "Last"]);
});

const BUILT_IN_FORMATS = '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="9"/></cellXfs>';

function xlsx(sheet, strings, formats = BUILT_IN_FORMATS) {
  return office("xl/w.xml", {
    "xl/w.xml": '<workbook><sheet name="Prices" r:id="r0"/><sheet name="Secret" state="hidden" r:id="r0"/></workbook>',
    "xl/_rels/w.xml.rels": relationships(["worksheet", "1.xml"], ["sharedStrings", "t.xml"], ["styles", "s.xml"]),
    "xl/1.xml": `<worksheet>${sheet}</worksheet>`,
    "xl/t.xml": `<sst>${strings}</sst>`,
    "xl/s.xml": `<styleSheet>${formats}</styleSheet>`,
  });
}

test("Excel gives the rows of visible sheets, with readable numbers and dates", async () => {
  const row = `<row><c t="s"><v>0</v></c><c><v>0.30000000000000004</v></c><c s="1"><f>NOW()</f><v>45356</v></c>
    <c s="2"><v>0.07</v></c><c t="inlineStr"><is><t>net</t></is></c></row><oddFooter>&amp;CR&amp;&amp;D&amp;P</oddFooter>`;
  const file = xlsx(row, "<si><r><t>Te</t></r><r><t>a</t></r><rPh><t>ti</t></rPh></si>");
  assert.deepEqual(outline(await read(file)), ["##Prices", "Tea 0.3 2024-03-05 7% net", "R&D"]);
});

test("letters that only pad or label an Excel number do not make it a date or time", async () => {
  for (const [code, shown] of [
    [String.raw`_-* #,##0.00\ _C_H_F_-`, "45356.5"],
    ["#,##0_D_M", "45356.5"],
    ["0_%", "45356.5"],
    ["0 &quot;days&quot;;[Red]0", "45356.5"],
    ["[$-F800]dddd, mmmm dd, yyyy_)", "2024-03-05"],
    ["* h:mm", "12:00"],
  ]) {
    const formats = `<numFmts><numFmt numFmtId="164" formatCode="${code}"/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs>`;
    assert.equal(outline(await read(xlsx("<row><c><v>45356.5</v></c></row>", "", formats))).at(-1), shown, code);
  }
});

test("OpenDocument gives text, sheets and slides, with footers and without prompts", async () => {
  const note = "<text:note><text:note-citation>1</text:note-citation><text:p>Note</text:p></text:note>";
  const comment = "<office:annotation><dc:creator>Me</dc:creator><text:p>Remark</text:p></office:annotation>";
  const cell = (text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`;
  const frame = '<draw:frame presentation:class="title"><text:p>Slide</text:p></draw:frame>';
  const styles = `<office:document-styles>${frame}<style:footer><text:p>Foot</text:p></style:footer></office:document-styles>`;
  for (const [type, body, expected] of [
    [
      "odt",
      `<office:text><text:h>Top</text:h><text:p>One${note}<text:s/>${comment}two</text:p></office:text>`,
      ["#Top", "One two", "Note", "Remark"],
    ],
    [
      "ods",
      `<office:spreadsheet><table:table table:name="Sheet1"><table:table-row>${cell("a")}${cell("b")}</table:table-row></table:table></office:spreadsheet>`,
      ["a b"],
    ],
    ["odp", `<office:presentation>${frame}</office:presentation>`, ["##Slide"]],
  ]) {
    const page = await read(openDocument(body, { "styles.xml": styles }));
    assert.deepEqual([page.content.fields.type, outline(page)], [[type], [...expected, "Foot"]]);
  }
});

test("Markdown loses its markup and keeps its links, however it was saved", async () => {
  const text =
    "---\ntitle: Guide\ndate: 2024-03-05\n---\n# Set *up*\n\nSee [the **café**](next.md) &amp; `a<b`.\n\n- one\n- two\n\n<script>x()</script>\n";
  for (const bytes of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    const page = await read(bytes, "guide.md");
    assert.deepEqual(outline(page), ["#Set up", "See the café & a<b.", "one", "two"]);
    assert.deepEqual([page.content.title, page.content.date], ["Guide", "2024-03-05"]);
    assert.deepEqual(page.links, [{ href: "next.md", text: "the café" }]);
  }
});

test("plain text keeps its characters, and joins its lines into paragraphs", async () => {
  const bytes = Buffer.from("Menu\r\n====\r\n\r\nCafé <b>\r\nopen\r\n\r\n%PDF- is a signature", "latin1");
  assert.deepEqual(outline(await read(bytes, "a.txt", "text/plain")), [
    "#Menu",
    "Café <b> open",
    "%PDF- is a signature",
  ]);
});

test("a sound file that cannot be indexed gets a reason", async () => {
  const compound = Buffer.from("d0cf11e0a1b11ae1", "hex");
  for (const [bytes, reason] of [
    [encryptedPdf(), /encrypted/],
    [Buffer.concat([compound, Buffer.from("EncryptedPackage", "utf16le")]), /encrypted/],
    [openDocument("", { "META-INF/manifest.xml": "<m><manifest:encryption-data/></m>" }), /encrypted/],
    [scannedPdf(), /scanned/],
    [compound, /97-2003/],
    [zip({ "a.txt": "a" }), /ZIP archive/],
    [Buffer.from("89504e470d0a1a0a0000", "hex"), /format/],
    ['{"a": 1}', /format/],
    [docx(""), /no text/],
  ]) {
    assert.match((await read(bytes)).whyNot, reason);
  }
});

test("a corrupt or cut-off file is refused", async () => {
  const flipped = docx(paragraph("Text"));
  flipped[flipped.indexOf("word/document.xml") + 25] ^= 0xff;
  const files = [
    pdf([lines("a"), lines("b")]).subarray(0, -200),
    "%PDF-1.4\nnonsense\n%%EOF",
    docx("").subarray(0, 150),
    flipped,
  ];
  for (const bytes of files) await assert.rejects(read(bytes), refusal(/corrupt/));
  for (const bytes of ["", "Database error"]) await assert.rejects(read(bytes, "a.pdf"), refusal(/corrupt/));
});

test("a small file that unpacks to a huge one is refused", async () => {
  const part = "word/document.xml";
  await assert.rejects(read(docx("", {}, { [part]: 2 ** 30 })), refusal(/limit of 512 MB/));
  await assert.rejects(read(docx(" ".repeat(1e6), {}, { [part]: 100 })), refusal(/corrupt/));
  await assert.rejects(read(docx("<a>".repeat(1000))), refusal(/nested/));
  const repeated = xlsx(`<row>${'<c t="s"><v>0</v></c>'.repeat(100)}</row>`, `<si><t>${"x".repeat(1e6)}</t></si>`);
  await assert.rejects(read(repeated), refusal(/million characters/));

  // Each pair of bytes stands for 128 spaces.
  const bomb = deflateSync(Buffer.alloc(10e6, "8120", "hex"));
  const original = Uint8Array;
  await assert.rejects(
    read(pdf([bomb], { stream: "/Filter[/FlateDecode/RunLengthDecode]" })),
    refusal(/limit of 512 MB/),
  );
  assert.equal(Uint8Array, original);
});

test("a body is downloaded when its type, or failing that its URL, may be a page or document", () => {
  const readable = (type, names) => names.filter((name) => isReadable(type, `https://example.com/${name}`));
  const wanted = ["a.PDF", "a.docx", "a.md", "a.txt", "download", "get.php?id=1", "report-1.2", "v1.x/"];
  const unwanted = ["a.zip", "a.7z", "a.png", "a.tar.gz", "a.py", "a.sha256", "_sources/a.rst.txt"];
  for (const type of [OCTETS, "text/plain; charset=utf-8", undefined])
    assert.deepEqual(readable(type, [...wanted, ...unwanted]), wanted);
  for (const type of ["image/png", "application/json", "text/xml", "text/css"])
    assert.deepEqual(readable(type, wanted), []);
  assert.deepEqual(readable("application/zip", ["a.zip", "a.xlsx", "download"]), ["a.xlsx"]);
  assert.deepEqual(readable("application/pdf", ["a.bin"]), ["a.bin"]);
});

test("the content tells a page from a document when the type does not", () => {
  assert.equal(isHtml(undefined, Buffer.from("\ufeff\n<p>Hello")), true);
  assert.equal(isHtml(OCTETS, Buffer.from("<!DOCTYPE html><p>Hello")), true);
  assert.equal(isHtml(undefined, Buffer.from("Hello")), false);
  assert.equal(isHtml("text/plain", Buffer.from("<html>")), false);
  assert.equal(isHtml("text/html", scannedPdf()), false);
});

test("the support files of a page saved from Office are known, and its sheets and slides are not among them", () => {
  const support = ["a_files/filelist.xml", "a-Dateien/header.htm", "a-filer/themedata.thmx", "a.files/oledata.mso"];
  const content = [
    "a_files/sheet001.htm",
    "a_files/slide0001.htm",
    "docs/header.htm",
    "files/header.htm",
    "a_files/b.pdf",
  ];
  assert.deepEqual(
    [...support, ...content].filter((path) => isOfficeSupportFile(`https://example.com/${path}`)),
    support,
  );
});
