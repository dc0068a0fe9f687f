// Sorts what the user drops or picks into inputs and source maps.

/**
 * @typedef {[path: string, file: File]} Given The path starts with the folder, if one was given.
 *
 * @typedef {object} Chosen
 * @property {Map<string, Blob>} files
 * @property {string[]} inputs Files, and folders that hold a series.
 * @property {string[]} mapFolders
 */

const LOOSE_MAPS = 'source-maps';
const HEAP_FILE = /\.heap(snapshot|profile|timeline)(\.gz|\.zst)?$/i;
const MAP_OR_SCRIPT = /\.(map|[cm]?js)$/i;
/** What `record` and `diagnose` leave beside their snapshots. heapflame looks for the first two there. */
const COMPANION = /(\.memory\.csv|^trace\.json|\.html)$/;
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

/** @param {DataTransfer} drop @returns {Promise<Given[]>} */
export async function filesOfDrop(drop) {
  /** @type {Given[]} */
  const given = [];
  /** @type {FileSystemEntry[]} */
  const pending = [];
  for (const item of drop.items) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) pending.push(entry);
    else if (file) given.push([file.name, file]);
  }
  for (let entry; (entry = pending.pop());) {
    const fileEntry = /** @type {FileSystemFileEntry} */ (entry);
    if (entry.isDirectory) pending.push(...(await entriesOf(/** @type {FileSystemDirectoryEntry} */ (entry))));
    else given.push([entry.fullPath.slice(1), await new Promise((resolve, reject) => fileEntry.file(resolve, reject))]);
  }
  return given;
}

/** @param {HTMLInputElement} picker @returns {Given[]} */
export const filesOfPicker = (picker) =>
  [...(picker.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]);

/** A loose file is an input unless it is a script or a map. A folder is what its files make it. @param {Given[]} given @returns {Chosen} */
export function sortFiles(given) {
  const files = new Map();
  const inputs = new Set();
  const mapFolders = new Set();
  const hasSnapshots = given.some(([path]) => HEAP_FILE.test(path));
  for (const [path, file] of given) {
    const steps = path.split('/');
    const isLoose = steps.length === 1;
    if (MAP_OR_SCRIPT.test(path)) mapFolders.add(isLoose ? LOOSE_MAPS : steps[0]);
    else if (isLoose && !(hasSnapshots && COMPANION.test(path))) inputs.add(path);
    else if (!isLoose && HEAP_FILE.test(path)) inputs.add(steps.slice(0, -1).join('/'));
    files.set(isLoose && MAP_OR_SCRIPT.test(path) ? `${LOOSE_MAPS}/${path}` : path, file);
  }
  return {
    files,
    inputs: [...inputs].sort(new Intl.Collator('en', { numeric: true }).compare),
    mapFolders: [...mapFolders],
  };
}
