// The cover that lies over the canvas while the program downloads, and again if it fails.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function element(selector, type) {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

export const canvas = element("canvas", HTMLCanvasElement);
const cover = element("#cover", HTMLElement);
const bar = element("progress", HTMLProgressElement);
const message = element("#message", HTMLElement);
const reload = element("button", HTMLButtonElement);

let hasFailed = false;

/** @param {number} bytes */
export function showDownloaded(bytes) {
  bar.hidden = false;
  bar.value = bytes;
  message.textContent = bytes < bar.max ? "Downloading…" : "Starting…";
}

export function hideCover() {
  cover.hidden = !hasFailed;
  canvas.focus();
}

/**
 * Only the first failure is shown, since it causes the others.
 * @param {string} text
 * @param {string} detail
 */
export function showFailure(text, detail = "") {
  if (hasFailed) return;
  hasFailed = true;
  document.exitPointerLock?.();
  message.textContent = text;
  element("#detail", HTMLElement).textContent = detail;
  bar.hidden = true;
  cover.hidden = false;
  reload.hidden = false;
  reload.onclick = () => location.reload();
}
