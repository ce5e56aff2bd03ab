// Records kept in columns, outside the collected heap, behind objects that read and write like plain ones. As plain
// objects, a million URLs take over a gigabyte, and V8 lets three times as much garbage pile up beside them.

type Value = string | number | boolean | null;
type Word = Exclude<Value, number>;

const ROWS_PER_SHEET = 1_024;
/** The first values stay as they are, which spares a small site, and every site's common words, all decoding. */
const PLAIN_WORDS = 200_000;
/** A text this short is likely one of a few, such as a verdict. */
const KEYWORD_CHARS = 13;
const RECENT_WORDS = 2_000;
const BLOCK_BYTES = 1 << 18;
/** A text starts with its length, at a multiple of this, so that 32 bits address 16 GB. */
const ALIGN = 4;

/** Gives each text a number to be read by. Nothing is taken out: the texts of a run go when it does. */
class Words {
  readonly #plain: Word[] = [];
  readonly #keywords = new Map<Word, number>();
  readonly #mostPlain: number;
  /** The fields of one record repeat each other, and those of the record before. */
  #recent = new Map<string, number>();
  readonly #blocks: Buffer[] = [];
  #used = BLOCK_BYTES;

  constructor(common: readonly string[], mostPlain: number) {
    this.#mostPlain = mostPlain;
    for (const word of [null, false, true, ...common]) this.#keywords.set(word, this.#plain.push(word) - 1);
  }

  read(number: number): Word {
    if (number < this.#plain.length) return this.#plain[number] as Word;
    const address = (number - this.#plain.length) * ALIGN;
    const block = this.#blocks[Math.floor(address / BLOCK_BYTES)] as Buffer;
    const start = (address % BLOCK_BYTES) + ALIGN;
    return block.toString("utf8", start, start + block.readUInt32LE(start - ALIGN));
  }

  numberOf(word: Word): number {
    const isKeyword = typeof word !== "string" || word.length <= KEYWORD_CHARS;
    const known = isKeyword ? this.#keywords.get(word) : undefined;
    if (known !== undefined) return known;
    if (this.#plain.length >= this.#mostPlain) return this.#recent.get(word as string) ?? this.#pack(word as string);
    if (isKeyword) this.#keywords.set(word, this.#plain.length);
    return this.#plain.push(word) - 1;
  }

  #pack(text: string): number {
    const bytes = Buffer.byteLength(text);
    if (this.#used + ALIGN + bytes > BLOCK_BYTES) {
      this.#blocks.push(Buffer.allocUnsafeSlow(Math.max(BLOCK_BYTES, ALIGN + bytes)));
      this.#used = 0;
    }
    const block = this.#blocks.at(-1) as Buffer;
    const number = this.#plain.length + ((this.#blocks.length - 1) * BLOCK_BYTES + this.#used) / ALIGN;
    block.write(text, block.writeUInt32LE(bytes, this.#used));
    this.#used += ALIGN + Math.ceil(bytes / ALIGN) * ALIGN;
    if (this.#recent.size === RECENT_WORDS) this.#recent = new Map();
    this.#recent.set(text, number);
    return number;
  }
}

/** Whole numbers take half the room, until one comes that does not fit. A null is NaN, or `NO_INTEGER`. */
type Numbers = Int32Array | Float64Array;

const NO_INTEGER = -(2 ** 31);

function numberAt(numbers: Numbers, at: number): number | null {
  const number = numbers[at] as number;
  return (numbers instanceof Int32Array ? number === NO_INTEGER : Number.isNaN(number)) ? null : number;
}

/** The column, or a wider copy of it, with the value from `start` up to `end`. */
function withNumber(numbers: Numbers, value: number | null, start: number, end: number): Numbers {
  const isNarrow = numbers instanceof Int32Array;
  const fits = !isNarrow || value === null || ((value | 0) === value && value !== NO_INTEGER);
  const column = fits ? numbers : new Float64Array(numbers).map((number) => (number === NO_INTEGER ? NaN : number));
  for (let at = start; at < end; at++) column[at] = value ?? (isNarrow ? NO_INTEGER : NaN);
  return column;
}

/** Some rows. A column in which all of them are blank is not made. */
interface Sheet {
  numbers: (Numbers | undefined)[];
  wordNumbers: (Uint32Array | undefined)[];
  words: Words;
}

interface Place {
  sheet: Sheet;
  at: number;
}

function read({ sheet, at }: Place, column: number, blank: Value): Value {
  const wordNumbers = sheet.wordNumbers[column];
  if (wordNumbers) return sheet.words.read(wordNumbers[at] as number);
  const numbers = sheet.numbers[column];
  return numbers ? numberAt(numbers, at) : blank;
}

function write({ sheet, at }: Place, column: number, blank: Value, value: Value): void {
  const { numbers, wordNumbers, words } = sheet;
  if (value === blank && !numbers[column] && !wordNumbers[column]) return;
  if (typeof value === "number" || numbers[column]) {
    numbers[column] ??= withNumber(new Int32Array(ROWS_PER_SHEET), blank as number | null, 0, ROWS_PER_SHEET);
    numbers[column] = withNumber(numbers[column], value as number | null, at, at + 1);
  } else {
    wordNumbers[column] ??= new Uint32Array(ROWS_PER_SHEET).fill(words.numberOf(blank as Word));
    wordNumbers[column][at] = words.numberOf(value);
  }
}

/** Adds a row with these values in its first fields. The others are blank, as is one given as null. */
export type AddRow<Fields> = (values: readonly Value[]) => Fields;

/**
 * For records like `blank`, in which no field is a number at one time and a text at another. Each call of the result
 * opens a table. A row's fields are not its own, so it cannot be spread. The `common` words are never packed, however
 * late they first come.
 */
export function packedRows<Fields extends Record<keyof Fields, Value>>(
  blank: Fields,
  common: readonly string[] = [],
): (mostPlain?: number) => AddRow<Fields> {
  class Row implements Place {
    readonly sheet: Sheet;
    readonly at: number;

    constructor(sheet: Sheet, at: number) {
      this.sheet = sheet;
      this.at = at;
    }
  }
  const blanks = Object.values<Value>(blank);
  Object.entries<Value>(blank).forEach(([name, blank], column) => {
    Object.defineProperty(Row.prototype, name, {
      get(this: Row): Value {
        return read(this, column, blank);
      },
      set(this: Row, value: Value): void {
        write(this, column, blank, value);
      },
    });
  });

  return (mostPlain = PLAIN_WORDS) => {
    const words = new Words(common, mostPlain);
    const noColumns = (): undefined[] => blanks.map(() => undefined);
    let sheet: Sheet;
    let rows = 0;
    return (values) => {
      const at = rows++ % ROWS_PER_SHEET;
      if (at === 0) sheet = { numbers: noColumns(), wordNumbers: noColumns(), words };
      const row = new Row(sheet, at);
      for (let column = 0; column < values.length; column++) {
        const value = values[column] as Value;
        if (value !== null && value !== blanks[column]) write(row, column, blanks[column] as Value, value);
      }
      return row as Row & Fields;
    };
  };
}
