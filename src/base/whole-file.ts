import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { fileError } from "./json-file.js";

// write-file-atomic takes only content that is all in memory, which a recording, a CSV file and a backup are not.

/** Where /dev/stdout and its like lead. Replacing the file behind one would cut off the process that has it open. */
const DESCRIPTORS = /^\/(dev|proc\/.+)\/fd$/;

/** The file that `path` names through any links, though it may not exist yet. Undefined for a device or a pipe. */
export function fileBehind(path: string): string | undefined {
  if (fs.statSync(path, { throwIfNoEntry: false })?.isFile() === false) return undefined;
  const folder = fs.realpathSync.native(dirname(path));
  if (DESCRIPTORS.test(folder)) return undefined;
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? fileBehind(resolve(folder, fs.readlinkSync(path))) : join(folder, basename(path));
}

/** A folder for short-lived files that go with `file`: its own, unless only the file itself may be written. */
export function scratchFolder(file: string | undefined): string {
  try {
    if (file) fs.accessSync(dirname(file), fs.constants.W_OK);
    return file ? dirname(file) : tmpdir();
  } catch {
    return tmpdir();
  }
}

/** Makes the file's folder, and refuses now what could not be written after a long run. */
export function prepareToWrite(path: string): void {
  writing(path, () => {
    fs.mkdirSync(dirname(path), { recursive: true });
    const exists = fs.existsSync(path);
    if (exists && fs.statSync(path).isDirectory()) throw new Error("it is a folder");
    fs.accessSync(exists ? path : dirname(path), fs.constants.W_OK);
  });
}

/** A file's next content. Until `keep`, the file is untouched, and a step that fails discards the draft. */
export class Draft {
  readonly path: string;
  private readonly descriptor: number;
  private isOpen = true;

  constructor(private readonly target: string) {
    prepareToWrite(target);
    const file = writing(target, () => fileBehind(target));
    this.path = join(scratchFolder(file), `.ledgerdiff-${randomUUID()}.tmp`);
    const earlier = file ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    this.descriptor = writing(target, () => fs.openSync(this.path, "wx", file ? earlier?.mode : 0o600));
    if (earlier) inherit(this.descriptor, earlier);
  }

  append(content: string | Uint8Array): void {
    this.step(() => fs.writeFileSync(this.descriptor, content));
  }

  overwriteStart(text: string): void {
    this.step(() => fs.writeSync(this.descriptor, text, 0));
  }

  keep(target = this.target): void {
    this.step(() => {
      fs.fsyncSync(this.descriptor);
      this.close();
      const file = fileBehind(target);
      if (!(file && renamed(this.path, file))) pour(this.path, target);
    });
    this.discard();
  }

  discard(): void {
    this.close();
    fs.rmSync(this.path, { force: true });
  }

  private close(): void {
    if (this.isOpen) fs.closeSync(this.descriptor);
    this.isOpen = false;
  }

  private step(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.discard();
      throw fileError("write", this.target, error);
    }
  }
}

/** A reader sees the old content or the new, whatever happens to the disk or to this process. */
export function writeWhole(path: string, content: string | Uint8Array | Iterable<string>): void {
  const draft = new Draft(path);
  try {
    for (const part of typeof content === "string" || content instanceof Uint8Array ? [content] : content) {
      draft.append(part);
    }
    draft.keep();
  } finally {
    draft.discard();
  }
}

export function writing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw fileError("write", path, error);
  }
}

function inherit(descriptor: number, { mode, uid, gid }: fs.Stats): void {
  try {
    fs.fchmodSync(descriptor, mode);
    fs.fchownSync(descriptor, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Some file systems have no modes or owners, and a user can't give a file to a group that they aren't in.
  }
}

/** False for a file that can be written and not replaced: one mounted by itself, or in a folder that isn't ours. */
function renamed(from: string, to: string): boolean {
  try {
    fs.renameSync(from, to);
    return true;
  } catch (error) {
    if (["EBUSY", "EXDEV", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) return false;
    throw error;
  }
}

/** `copyFile` would truncate a pipe, which fails, and change a device's mode. */
function pour(from: string, to: string): void {
  const source = fs.openSync(from, "r");
  const buffer = Buffer.allocUnsafe(2 ** 16);
  let sink: number | undefined;
  try {
    sink = fs.openSync(to, "w");
    for (let size = fs.readSync(source, buffer); size > 0; size = fs.readSync(source, buffer)) {
      fs.writeFileSync(sink, buffer.subarray(0, size));
    }
  } finally {
    fs.closeSync(source);
    if (sink !== undefined) fs.closeSync(sink);
  }
}
