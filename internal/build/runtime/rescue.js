// Running a page's scripts must not leave it worse than not running them. When a
// script misses a file, the copy falls back on its pages as the server sent them.

const RECENT_MS = 2000;

/** @type {{url: URL, time: number, otherPath: boolean} | undefined} where a click, a router or the history last set out for */
let journey;
/** The path that the address bar has last shown. */
let shownPath = here().pathname;
/** @type {Node | undefined} the body as the parser left it */
let parsedBody;
/** @type {{parent: Node, nodes: Node[], length: number} | undefined} the most text that a script took out before then */
let takenOut;
let touched = false;

/** @param {URL | null} url */
function setOutFor(url) {
  if (isWeb(url) && url.href.split('#')[0] !== here().href.split('#')[0]) journey = { url, time: Date.now(), otherPath: url.pathname !== shownPath };
}

/**
 * Opens the file of the page that a router was on its way to.
 * @returns {Promise<boolean>} whether the browser leaves
 */
async function finishJourney() {
  if (!journey || Date.now() - journey.time >= RECENT_MS) return false;
  const { url, otherPath } = journey;
  const entry = await withFiles(wanted => findEntry(url, wanted));
  const file = entry?.name && fileURL(entry, url);
  // Only a visitor's way back loads this file again. A router's own would repeat for ever.
  if (!file || isThisFile(file) && !(touched && otherPath)) return false;
  if (new URL(file).href === location.href) location.reload();
  else location[here().href === url.href ? 'replace' : 'assign'](leavingFor = new URL(file).href);
  return true;
}

/**
 * Tells of a file that a script needs and the copy lacks.
 * @param {URL} url
 * @returns {Promise<void>} pending for ever if the browser goes to another page
 */
async function missed(url) {
  console.warn(`mirror: ${url} is not in this copy`);
  if (ownOrigin(url) && await finishJourney()) return new Promise(() => {});
  // Another host's file is most often a tracker's, and no reason for what the page's own scripts remove.
  for (const delay of [0, 100, 500, RECENT_MS]) setTimeout(restoreIfEmptied, delay, ownOrigin(url) ? 1 / 2 : 1 / 10);
}

/** @param {string} file */
const isThisFile = file => new URL(file).pathname === location.pathname;

/** @param {Node} body */
function textLength(body) {
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  let length = 0;
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.matches('script, style, noscript')) length += walker.currentNode.nodeValue?.trim().length ?? 0;
  }
  return length;
}

/** @param {number} share of its text, with less of which a page counts as emptied */
function restoreIfEmptied(share) {
  if (touched || !parsedBody) return;
  const length = document.body ? textLength(document.body) : 0;
  if (length < textLength(parsedBody) * share) {
    document.body = /** @type {HTMLElement} */ (document.adoptNode(parsedBody));
    parsedBody = undefined;
  } else if (takenOut?.parent.isConnected && length < takenOut.length * share) {
    /** @type {Element} */ (takenOut.parent).replaceChildren(...takenOut.nodes);
    takenOut = undefined;
  }
}

/** @param {MutationRecord[]} records */
function noteRemovals(records) {
  for (const { target, removedNodes } of records) {
    if (!removedNodes.length || !document.body?.contains(target)) continue;
    const nodes = [...removedNodes].filter(node => !node.isConnected);
    const length = nodes.reduce((sum, node) => sum + (node instanceof Text ? node.data.trim().length : textLength(node)), 0);
    if (length > (takenOut?.length ?? 0)) takenOut = { parent: target, nodes, length };
  }
}

function watchOverPage() {
  const removals = new MutationObserver(noteRemovals);
  removals.observe(document, { subtree: true, childList: true });
  document.addEventListener('readystatechange', () => {
    noteRemovals(removals.takeRecords());
    removals.disconnect();
    // In a document without a window, the copy loads nothing and wakes no custom element.
    if (document.body) parsedBody = document.implementation.createHTMLDocument().importNode(document.body, true);
  }, { once: true });
  addEventListener('popstate', () => {
    const url = here();
    if (url.pathname === shownPath) return;
    [touched, shownPath, journey] = [true, url.pathname, { url, time: Date.now(), otherPath: true }];
  }, true);
  addEventListener('keydown', () => { touched = true; }, true);
  addEventListener('click', event => {
    touched = true;
    const link = event.composedPath().find(node => node instanceof HTMLAnchorElement);
    if (link) setOutFor(original(link.getAttribute('href') ?? ''));
  }, true);
}
