// What the program asks of the browser. `page.rs` declares these.

import { canvas, hideCover, showFailure } from "./cover.js";

/** A download's bytes are let go after this many milliseconds, since nothing tells when it has been written. */
const DOWNLOAD_LIFETIME = 60_000;

export const picker = Object.assign(document.createElement("input"), { type: "file", multiple: true });

export function showViewer() {
  hideCover();
  performance.mark("first frame");
}

/** @param {string} detail */
export function showCrash(detail) {
  const text = "bspwalk has stopped on a fault, or has run out of memory or lost the GPU.";
  showFailure(`${text} Reload to go on: a lesson or a drawing comes back, and a file must be opened again.`, detail);
  console.error(detail);
}

export function showNoGraphics() {
  showFailure(
    "This browser offers neither WebGPU nor WebGL 2, and bspwalk needs one of them. " +
      "Turn on graphics acceleration in its settings, or try another browser.",
  );
}

/**
 * Ends once input and a due frame have had their turn. A timer would wait for 4 ms, and far longer in a hidden tab.
 * @returns {Promise<void>}
 */
export function nextTurn() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/**
 * In WebAssembly a panic is a trap, which only JavaScript can catch. The caller sees that the work gave no result.
 * @param {() => void} work
 */
export function catchTrap(work) {
  try {
    work();
  } catch (error) {
    console.warn(error);
  }
}

/** @param {boolean} wanted */
export async function lockPointer(wanted) {
  if (!wanted) return document.exitPointerLock?.();
  try {
    await canvas.requestPointerLock();
  } catch {
    // A browser refuses for a moment after Esc, and a phone has no pointer to lock.
    document.dispatchEvent(new Event("pointerlockerror"));
  }
}

/** @param {boolean} wanted */
export async function setFullScreen(wanted) {
  try {
    await (wanted ? document.documentElement.requestFullscreen() : document.exitFullscreen());
  } catch {
    document.dispatchEvent(new Event("fullscreenchange"));
  }
}

export function openPicker() {
  // Without this, picking the same file again would raise no event.
  picker.value = "";
  picker.click();
}

/**
 * @param {string} name
 * @param {Uint8Array<ArrayBuffer> | Blob} bytes
 */
export function saveBytes(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFETIME);
}

/** Call in the task that drew the frame, since the canvas is cleared after it. */
export function saveCanvas() {
  canvas.toBlob((picture) => picture && saveBytes("bspwalk.png", picture));
}

/** @param {string} text */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    prompt("The browser keeps this page from the clipboard. Copy it from here:", text);
  }
}

export function pageAddress() {
  return location.origin + location.pathname;
}

/**
 * @param {string} link
 * @param {boolean} isNewEntry Whether Back is to return to the address that is shown now.
 */
export function showLink(link, isNewEntry) {
  const address = link ? `#${link}` : location.pathname + location.search;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", address);
}

/** @param {string} title */
export function setTitle(title) {
  document.title = title;
}

export function userAgent() {
  return navigator.userAgent;
}

/**
 * The message of an error is for the user. Its name is `NotFoundError` or `RangeError` where the caller must tell.
 * @param {string} address
 * @param {number} limit The most bytes.
 * @param {(fraction: number) => boolean} goesOn Is told the progress, and returns false to cancel.
 * @returns {Promise<[Uint8Array, string]>} The bytes, and the address that any redirects have led to.
 */
export async function fetchBytes(address, limit, goesOn) {
  const response = await fetch(address, { cache: "no-cache" }).catch(() => {
    throw new Error("its server does not answer, or lets no other site read it (CORS); download it, and drop it here");
  });
  if (!response.ok || !response.body) {
    // Some hosts answer 403 for a file that is not there.
    const name = [403, 404, 410].includes(response.status) ? "NotFoundError" : "Error";
    throw Object.assign(new Error(`its server answers with the status ${response.status}`), { name });
  }
  const length = Number(response.headers.get("Content-Length"));
  const reader = response.body.getReader();
  const chunks = [];
  let total = 0;
  for (;;) {
    const isTooLarge = Math.max(length, total) > limit;
    if (isTooLarge || !goesOn(length ? total / length : 0)) {
      // A stream that has broken off meanwhile refuses even this.
      await reader.cancel().catch(() => {});
      throw isTooLarge ? new RangeError() : new Error("cancelled");
    }
    const { value } = await reader.read().catch(() => {
      throw new Error("the download broke off; try again");
    });
    if (!value) return [new Uint8Array(await new Blob(chunks).arrayBuffer()), response.url];
    chunks.push(value);
    total += value.length;
  }
}
