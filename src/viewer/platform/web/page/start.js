// Downloads and starts the program, and passes on the events that winit does not report.

import init, { runViewer } from "./bspwalk.js";
import { canvas, showDownloaded, showFailure } from "./cover.js";
import { droppedItems, openItems } from "./files.js";
import { picker, showCrash } from "./host.js";

/** The file is unpacked here, since a plain host may not compress WebAssembly. */
async function downloadProgram() {
  let bytes = 0;
  showDownloaded(bytes);
  const response = await fetch(new URL("bspwalk.bin", import.meta.url));
  if (!response.ok || !response.body) throw new Error(`the server answers with the status ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      bytes += chunk.length;
      showDownloaded(bytes);
      stream.enqueue(chunk);
    },
  });
  const program = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: new Response(program, { headers: { "Content-Type": "application/wasm" } }) });
}

/** The browser keeps its own shortcuts, but for Ctrl+Z, Ctrl+Y and Ctrl+A, which edit. */
function keepInputFromBrowser() {
  canvas.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey || event.key === "F5";
    if (!isShortcut || /^[zya]$/i.test(event.key)) event.preventDefault();
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => event.preventDefault(), { passive: false });
}

/** @param {import("./bspwalk.js").Inbox} inbox */
function passEventsTo(inbox) {
  addEventListener("hashchange", () => inbox.openLink(location.hash.slice(1)));
  picker.addEventListener("change", () => openItems(inbox, [...(picker.files ?? [])]));
  document.addEventListener("paste", (event) => inbox.paste(event.clipboardData?.getData("text") ?? ""));
  document.addEventListener("pointerlockchange", () => document.pointerLockElement || inbox.pointerFreed());
  document.addEventListener("pointerlockerror", () => inbox.pointerFreed());
  document.addEventListener("fullscreenchange", () => inbox.fullScreenChanged(Boolean(document.fullscreenElement)));
  document.addEventListener("visibilitychange", () => document.hidden && inbox.hidden());
}

/**
 * An error that has passed through the program leaves it broken. Running out of memory is one, and is no panic.
 * @param {unknown} error
 */
function noteTrap(error) {
  if (error instanceof Error && error.stack?.includes("wasm")) showCrash(String(error));
}
addEventListener("error", (event) => noteTrap(event.error));
addEventListener("unhandledrejection", (event) => noteTrap(event.reason));
canvas.addEventListener("webglcontextlost", () => showCrash("the WebGL context was lost"));

const started = downloadProgram().then(() => runViewer(canvas));

// By default the browser would leave the page to show a dropped file. One that is dropped early waits for the program.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  const items = droppedItems(event);
  await openItems(await started, items);
});

try {
  const inbox = await started;
  keepInputFromBrowser();
  passEventsTo(inbox);
  if (location.hash.length > 1) inbox.openLink(location.hash.slice(1));
} catch (error) {
  showFailure("bspwalk could not be downloaded, or this browser is too old to run it.", String(error));
}
