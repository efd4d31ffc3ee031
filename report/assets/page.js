// What every page has: the theme, the keys, and "Go to file".
// The scripts are joined into one classic script, since modules do not load from file://.
"use strict";

/** The most rows that a dialog lists at once. */
const MAX_RESULTS = 200;

/** What a key does, beyond clicking the element that names it in `data-key`.
 * @type {Map<string, () => void>} */
const keys = new Map();

/** Choices that are kept from page to page, where the browser allows storage. */
const saved = {
  /** @param {string} name @returns {string | null} */
  get(name) {
    try {
      return localStorage.getItem(`cover.${name}`);
    } catch {
      return null;
    }
  },
  /** @param {string} name @param {string} value */
  set(name, value) {
    try {
      localStorage.setItem(`cover.${name}`, value);
    } catch {
      // The choice then lasts for this page only.
    }
  },
};

/** @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} [root] @returns {T} */
function one(selector, root = document) {
  return /** @type {T} */ (root.querySelector(selector));
}

/** @template {Element} [T=HTMLElement]
 * @param {string} selector @param {ParentNode} [root] @returns {T[]} */
function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/** @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children @returns {HTMLElementTagNameMap[K]} */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Whether a text has every word of `query`, in any case.
 * @param {string} query @returns {(text: string) => boolean} */
function matcher(query) {
  const words = query.toLowerCase().split(/\s+/);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @type {Map<string, Promise<any>>} */
const loads = new Map();
/** @type {{createScriptURL(name: string): string} | undefined} */
const scriptPolicy = /** @type {any} */ (window).trustedTypes?.createPolicy("cover", {
  createScriptURL: encodeURIComponent,
});

/** Loads one of the report's data files. They are scripts because file:// allows no `fetch`.
 * @param {string} name @returns {Promise<any>} */
function load(name) {
  const loading = loads.get(name) ?? new Promise((resolve, reject) => {
    const script = element("script", { src: scriptPolicy?.createScriptURL(name) ?? name });
    script.onload = () => resolve(/** @type {any} */ (script).coverData);
    script.onerror = () => {
      loads.delete(name);
      reject(new Error(`Cannot load ${name}. If the report was written again, reload this page.`));
    };
    document.head.append(script);
  });
  loads.set(name, loading);
  return loading;
}

/** Opens a dialog that lists the items which match what is typed.
 * @template T
 * @param {string} title @param {string} noun @param {Promise<T[]>} loading
 * @param {(item: T) => string} text @param {(item: T) => HTMLElement} draw */
async function pick(title, noun, loading, text, draw) {
  const dialog = /** @type {HTMLDialogElement} */ (one("#picker"));
  const input = /** @type {HTMLInputElement} */ (one("input", dialog));
  const [status, list] = [one("output", dialog), one("ul", dialog)];
  one("h2", dialog).textContent = title;
  status.textContent = "Loading…";
  input.value = "";
  input.oninput = null;
  list.replaceChildren();
  dialog.showModal();
  input.focus();
  try {
    const items = await loading;
    const show = () => {
      const matches = matcher(input.value);
      const found = items.filter((item) => matches(text(item)));
      list.replaceChildren(...found.slice(0, MAX_RESULTS).map((item) => element("li", {}, draw(item))));
      const cut = found.length > MAX_RESULTS ? `; the first ${MAX_RESULTS} are listed` : "";
      status.textContent = counted(found.length, noun) + cut;
    };
    input.oninput = show;
    show();
  } catch (error) {
    status.textContent = /** @type {Error} */ (error).message;
  }
}

/** Moves the focus `step` places among `targets`, and stops at the ends.
 * @param {HTMLElement[]} targets @param {number} step */
function moveFocus(targets, step) {
  const now = targets.findIndex((target) => target === document.activeElement);
  targets[now < 0 ? 0 : now + step]?.focus();
}

/** @param {KeyboardEvent} event */
function onPickerKey(event) {
  const targets = all("#picker input, #picker a");
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    moveFocus(targets, event.key === "ArrowDown" ? 1 : -1);
  } else if (event.key === "Enter" && event.target === targets[0]) {
    targets[1]?.click();
  }
}

function goToFile() {
  /** @type {Promise<[path: string, page: string, percent: string][]>} */
  const files = load("files.js");
  pick("Go to file", "file", files, ([path]) => path, ([path, href, percent]) =>
    element("a", { href }, path, element("small", {}, percent)));
}

function switchTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme || preferred) === "dark" ? "light" : "dark";
  saved.set("theme", root.dataset.theme === preferred ? "" : root.dataset.theme);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  // Many layouts need AltGr or Option for the brackets, so Alt rules out only letters.
  const modified = event.metaKey || (/^\w/.test(event.key) ? event.ctrlKey || event.altKey : event.ctrlKey && !event.altKey);
  if (modified || one("dialog[open], input[type=search]:focus")) return;
  const target = all("[data-key]").find((candidate) => candidate.dataset.key === event.key);
  const action = keys.get(event.key) ?? target?.click.bind(target);
  if (!action) return;
  event.preventDefault();
  action();
}

// Set before the first paint, so that nothing flashes or jumps.
document.documentElement.classList.add("scripted");
document.documentElement.dataset.theme = saved.get("theme") ?? "";

document.addEventListener("DOMContentLoaded", () => {
  document.addEventListener("keydown", onKey);
  one("#picker").addEventListener("keydown", onPickerKey);
  one("#go-to-file").onclick = goToFile;
  one("#theme").onclick = switchTheme;
  one("#show-keys").onclick = () => /** @type {HTMLDialogElement} */ (one("#keys")).showModal();
});
