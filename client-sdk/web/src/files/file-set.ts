// The files that a person has chosen or dropped, which may name one another.

function normalized(path: string): string {
  const names: string[] = [];
  for (const name of path.normalize().split(/[\\/]/)) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "." && name !== "") names.push(name);
  }
  return names.join("/");
}

function fileName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1).toLowerCase();
}

async function addEntry(entry: FileSystemEntry, files: [string, Blob][]): Promise<void> {
  if (entry.isFile) {
    files.push([
      entry.fullPath,
      await new Promise<File>((resolve, reject) =>
        (entry as FileSystemFileEntry).file(resolve, reject),
      ),
    ]);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder comes a hundred entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return;
    for (const child of entries) await addEntry(child, files);
  }
}

export class FileSet {
  readonly #files: Map<string, Blob>;
  readonly #inLowerCase: Map<string, string>;

  /** Each file with its path, such as "car/textures/paint.png". */
  constructor(files: Iterable<readonly [string, Blob]>) {
    this.#files = new Map(Array.from(files, ([path, file]) => [normalized(path), file]));
    this.#inLowerCase = new Map(this.paths.map((path) => [path.toLowerCase(), path]));
  }

  /** From an `<input type="file">`, with or without `webkitdirectory`. */
  static of(files: Iterable<File>): FileSet {
    return new FileSet(Array.from(files, (file) => [file.webkitRelativePath || file.name, file]));
  }

  /** From a drop of files and folders. Call it during the event. */
  static async dropped(transfer: DataTransfer): Promise<FileSet> {
    // The items are gone after the first wait.
    const items = Array.from(transfer.items, (item) => ({
      entry: item.webkitGetAsEntry(),
      file: item.getAsFile(),
    }));
    const files: [string, Blob][] = [];
    for (const { entry, file } of items) {
      if (entry?.isDirectory) await addEntry(entry, files);
      else if (file) files.push([file.name, file]);
    }
    return new FileSet(files);
  }

  get paths(): string[] {
    return [...this.#files.keys()];
  }

  get(path: string): Blob | undefined {
    return this.#files.get(normalized(path));
  }

  /** The path of the file that the file `from` calls by one of these names. Undefined if it is not among these. */
  resolve(from: string, ...names: string[]): string | undefined {
    const wanted = names.map((name) => normalized(`${from}/../${name}`));
    // Files that were picked one by one have lost their folders.
    for (const path of [...wanted, ...wanted.slice(0, 1).map(fileName)]) {
      // Files that were made on Windows are often named in other letter case.
      const found = this.#files.has(path) ? path : this.#inLowerCase.get(path.toLowerCase());
      if (found !== undefined) return found;
    }
    return undefined;
  }
}
