import { crc32 } from "node:zlib";
import { type Entry, fromBufferPromise, type ZipFile } from "yauzl";
import { messageOf, Refusal } from "../../errors.js";
import { decodeChunks, localName, type XmlHandler, xmlSink } from "../xml.js";
import { ENCRYPTED, NotIndexable } from "./draft.js";

const MAX_FILES = 50_000;
/** Of all the parts that are read, together. Pictures are never unpacked. */
const MAX_UNPACKED_BYTES = 512 * 2 ** 20;

/** The ZIP file that holds an Office or OpenDocument file's parts. Their names are compared without case. */
export class Archive {
  readonly #zip: ZipFile;
  readonly #entries = new Map<string, Entry>();
  #unpackedBytes = 0;

  private constructor(zip: ZipFile) {
    this.#zip = zip;
  }

  static async open(bytes: Buffer): Promise<Archive> {
    const zip = await fromBufferPromise(bytes);
    if (zip.entryCount > MAX_FILES) {
      throw new Refusal(`it holds more than the limit of ${MAX_FILES.toLocaleString("en")} files`);
    }
    const archive = new Archive(zip);
    for await (const entry of zip.eachEntry()) archive.#entries.set(entry.fileName.toLowerCase(), entry);
    return archive;
  }

  get names(): string[] {
    return [...this.#entries.keys()];
  }

  has(name: string): boolean {
    return this.#entries.has(name.toLowerCase());
  }

  /** Streams a part through the handler. */
  async read(name: string, handler: XmlHandler): Promise<void> {
    const entry = this.#entries.get(name.toLowerCase());
    if (!entry) throw new Error(`its part ${name} is missing`);
    if (entry.isEncrypted()) throw new NotIndexable(ENCRYPTED);
    // yauzl fails a part as soon as it outgrows its declared size.
    this.#unpackedBytes += entry.uncompressedSize;
    if (this.#unpackedBytes > MAX_UNPACKED_BYTES) {
      throw new Refusal(`it unpacks to more than the limit of ${MAX_UNPACKED_BYTES / 2 ** 20} MB`);
    }
    const sink = xmlSink(handler);
    for await (const text of decodeChunks(this.#unpack(entry))) sink.write(text);
    sink.end();
  }

  /** The text of the first element of each local name, in a part that lists properties. */
  async properties(name: string | undefined): Promise<Map<string, string>> {
    const values = new Map<string, string>();
    if (!name || !this.has(name)) return values;
    let value = "";
    await this.read(name, {
      open: () => (value = ""),
      text: (text) => (value += text),
      close: (element) => values.has(localName(element)) || values.set(localName(element), value),
    });
    return values;
  }

  async *#unpack(entry: Entry): AsyncGenerator<Uint8Array> {
    let checksum = 0;
    try {
      for await (const chunk of await this.#zip.openReadStreamPromise(entry)) {
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
    } catch (error) {
      throw new Error(`its part ${entry.fileName} cannot be unpacked: ${messageOf(error)}`);
    }
    if (checksum !== entry.crc32) throw new Error(`its part ${entry.fileName} has a wrong checksum`);
  }
}
