// Reads the files that the user drops or picks, and hands them to the viewer.

/** @typedef {import("./bspwalk.js").Inbox} Inbox */
/** @typedef {{ path: string, file: File }} NamedFile */

/**
 * The files at any depth under a dropped item. Hidden ones, such as all of `.git`, are passed over.
 * @param {FileSystemEntry} entry
 * @returns {AsyncGenerator<NamedFile>}
 */
async function* filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((...settle) => /** @type {FileSystemFileEntry} */ (entry).file(...settle));
    yield { path: entry.fullPath.slice(1), file };
    return;
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((...settle) => reader.readEntries(...settle));
    if (batch.length === 0) return;
    for (const child of batch) {
      if (!child.name.startsWith(".")) yield* filesUnder(child);
    }
  }
}

/**
 * Nothing is read until all are known to be within the limits.
 * @param {Inbox} inbox
 * @param {(File | FileSystemEntry)[]} items
 */
export async function openItems(inbox, items) {
  const paths = [];
  const files = [];
  let bytes = 0;
  try {
    for (const item of items) {
      for await (const { path, file } of item instanceof File ? [{ path: item.name, file: item }] : filesUnder(item)) {
        paths.push(path);
        files.push(file);
        bytes += file.size;
        if (!inbox.admitsFiles(files.length, bytes)) return;
      }
    }
    const contents = [];
    for (const file of files) contents.push(new Uint8Array(await file.arrayBuffer()));
    if (items.length > 0) inbox.openFiles(paths, contents);
  } catch (error) {
    inbox.showError(`the browser cannot read these files: ${error}`);
  }
}

/**
 * Call during the event, since the browser empties its list afterwards.
 * @param {DragEvent} event
 */
export function droppedItems(event) {
  const items = [...(event.dataTransfer?.items ?? [])];
  return items.flatMap((item) => item.webkitGetAsEntry() ?? item.getAsFile() ?? []);
}
