// Sorts what the user drops or picks into inputs and source maps.

/**
 * @typedef {[path: string, file: File]} Given The path starts with the folder, if one was given.
 *
 * @typedef {object} Chosen
 * @property {string[]} inputs Files, and folders that hold a series.
 * @property {Map<string, Blob>} files The inputs, and what lies beside them.
 * @property {Map<string, Blob>} maps Source maps and their scripts.
 */

const LOOSE_MAPS = 'source-maps';
const HEAP_FILE = /\.heap(snapshot|profile|timeline)(\.gz|\.zst)?$/i;
const MAP_OR_SCRIPT = /\.(map|[cm]?js)$/i;
/** What our commands leave beside their snapshots. heapflame finds those that it needs by itself. */
const COMPANION = /(\.memory\.csv|\.outside\.json|^(trace|diagnosis)\.json|^heap\.pb\.gz|^\.gitignore|\.html)$/;
const SKIPPED_FOLDERS = ['node_modules', '.git'];

/** @param {FileSystemDirectoryEntry} folder */
async function entriesOf(folder) {
  const reader = folder.createReader();
  /** @type {FileSystemEntry[]} */
  const entries = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return entries.filter(({ name }) => !SKIPPED_FOLDERS.includes(name));
    entries.push(...some);
  }
}

/** @param {FileSystemEntry} folder */
async function filesOfEntry(folder) {
  /** @type {Given[]} */
  const given = [];
  const pending = [folder];
  for (let entry; (entry = pending.pop());) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    if (entry.isDirectory) pending.push(...(await entriesOf(/** @type {FileSystemDirectoryEntry} */ (entry))));
    else given.push([entry.fullPath.slice(1), await new Promise((resolve, reject) => fileEntry.file(resolve, reject))]);
  }
  return given;
}

/** @param {any} folder A FileSystemDirectoryHandle, whose listing TypeScript's library lacks. */
async function filesOfHandle(folder) {
  /** @type {Given[]} */
  const given = [];
  const pending = [[folder.name, folder]];
  for (const [path, handle] of pending) {
    if (handle.kind === 'file') given.push([path, await handle.getFile()]);
    else
      for await (const [name, inner] of handle)
        if (!SKIPPED_FOLDERS.includes(name)) pending.push([`${path}/${name}`, inner]);
  }
  return given;
}

/**
 * On a file:// page, Chromium lists a folder only through a handle. Other browsers have only entries.
 * @param {DataTransferItem & {getAsFileSystemHandle?: () => Promise<FileSystemHandle>}} item
 * @returns {Promise<Given[]>}
 */
async function filesOfItem(item) {
  const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
  if (entry?.isDirectory) return item.getAsFileSystemHandle?.().then(filesOfHandle) ?? filesOfEntry(entry);
  return file ? [[file.name, file]] : [];
}

/** The items are all asked at once, since they are gone when the event is over. @param {DataTransfer} drop */
export const filesOfDrop = async (drop) => (await Promise.all([...drop.items].map(filesOfItem))).flat();

/** @param {HTMLInputElement} picker @returns {Given[]} */
export const filesOfPicker = (picker) =>
  [...(picker.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);

/** A loose file is an input unless it is a script or a map. A folder is what its files make it. @param {Given[]} given @returns {Chosen} */
export function sortFiles(given) {
  const [files, maps, inputs] = [new Map(), new Map(), new Set()];
  const hasSnapshots = given.some(([path]) => HEAP_FILE.test(path));
  for (const [path, file] of given) {
    const steps = path.split('/');
    const isLoose = steps.length === 1;
    if (MAP_OR_SCRIPT.test(path)) maps.set(isLoose ? `${LOOSE_MAPS}/${path}` : path, file);
    else files.set(path, file);
    if (isLoose && files.has(path) && !(hasSnapshots && COMPANION.test(path))) inputs.add(path);
    else if (!isLoose && HEAP_FILE.test(path)) inputs.add(steps.slice(0, -1).join('/'));
  }
  return { inputs: [...inputs].sort(new Intl.Collator('en', { numeric: true }).compare), files, maps };
}

/** @param {Chosen['maps']} maps */
export const foldersOfMaps = (maps) => [...new Set([...maps.keys()].map((path) => path.split('/')[0]))];
