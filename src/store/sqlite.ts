import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { builtFile } from "../built-file.js";
import { messageOf } from "../errors.js";
import { movable } from "../transfer.js";
import { isDiskFull, keepReserve, spendReserve } from "./reserve.js";
import type { Sql, SqlValue, Statement } from "./sql.js";
import { type Connection, connect, migrate, statementCache } from "./sqlite-file.js";
import type { WriterRequest } from "./sqlite-writer.js";

interface Job {
  request: WriterRequest;
  resolve: () => void;
  reject: (error: unknown) => void;
}

interface Reader {
  db: Connection;
  prepare: ReturnType<typeof statementCache>;
}

/** Reads on the calling thread and writes on another. The file is created by the first write. */
export class Sqlite implements Sql {
  readonly dialect = "sqlite";
  readonly #path: string;
  #reader: Reader | undefined;
  #writer: Worker | undefined;
  #draining = false;
  readonly #urgent: Job[] = [];
  readonly #ordinary: Job[] = [];

  constructor(path: string) {
    this.#path = path;
    if (existsSync(path)) this.#open(path);
  }

  async all<Row>(sql: string, ...params: SqlValue[]): Promise<Row[]> {
    return this.#currentReader().prepare(sql).all(params) as Row[];
  }

  async tuples(sql: string, ...params: SqlValue[]): Promise<SqlValue[][]> {
    return this.#currentReader().prepare(sql).raw().all(params) as SqlValue[][];
  }

  write(statements: Statement[], { urgent = false } = {}): Promise<void> {
    return this.#send(statements, urgent ? this.#urgent : this.#ordinary);
  }

  /** The writer takes as long to start as the crawler's code takes to load, so the two overlap. */
  warm(): void {
    if (existsSync(this.#path)) this.#send([], this.#ordinary).catch(messageOf);
  }

  async sitesVersion(): Promise<string> {
    // The stand-in for a file not yet created counts its versions apart.
    const { db, prepare } = this.#currentReader();
    return `${db.memory} ${prepare("PRAGMA data_version").pluck().get()}`;
  }

  tidy(): Promise<void> {
    return this.#send("tidy", this.#ordinary);
  }

  async close(): Promise<void> {
    if (this.#writer) await this.#send("close", this.#ordinary);
    await this.#writer?.terminate();
    this.#writer = undefined;
    this.#reader?.db.close();
  }

  /** Until the file exists, reads go to an empty database in memory. */
  #currentReader(): Reader {
    if (this.#reader && !this.#reader.db.memory) return this.#reader;
    return existsSync(this.#path) ? this.#open(this.#path) : (this.#reader ?? this.#open(":memory:"));
  }

  #open(path: string): Reader {
    const db = connect(path);
    try {
      migrate(db);
    } catch (error) {
      db.close();
      if (!(error instanceof Error && "code" in error)) throw error;
      if (spendReserve(path)) return this.#open(path);
      throw new Error(`cannot open ${path}: ${isDiskFull(path) ? "the disk is full" : error.message}`);
    }
    this.#reader?.db.close();
    this.#reader = { db, prepare: statementCache(db) };
    return this.#reader;
  }

  #send(request: WriterRequest, lane: Job[]): Promise<void> {
    return new Promise((resolve, reject) => {
      lane.push({ request, resolve, reject });
      if (!this.#draining) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#draining = true;
    for (let job = this.#next(); job; job = this.#next()) {
      try {
        const writer = this.#writer ?? this.#startWriter();
        writer.ref();
        writer.postMessage(job.request, [...movable(job.request)]);
        const [failure] = await once(writer, "message");
        writer.unref();
        if (failure) spendReserve(this.#path);
        if (failure) throw new Error(`cannot write to ${this.#path}: ${failure}`);
        job.resolve();
      } catch (error) {
        job.reject(error);
      }
    }
    this.#draining = false;
  }

  #next(): Job | undefined {
    return this.#urgent.shift() ?? this.#ordinary.shift();
  }

  #startWriter(): Worker {
    if (!this.#reader || this.#reader.db.memory) {
      // Only its owner may read the folder: it can hold the text of private sites.
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      this.#open(this.#path);
    } else if (!this.#reader.db.open) throw new Error("this Freshdex instance is closed");
    keepReserve(this.#path);
    this.#writer = new Worker(builtFile("store/sqlite-writer.js"), {
      workerData: this.#path,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    }).on("error", () => {
      this.#writer = undefined;
    });
    return this.#writer;
  }
}
