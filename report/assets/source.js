// A file's page: moving between missed blocks, the map of them, and a line's tests.

/** How many sets of tests one data file holds. */
const SETS_PER_FILE = 256;

/** The line that the keys act on. @type {HTMLElement | undefined} */
let currentLine;

/** @param {Element} line @returns {number} */
function lineNumber(line) {
  return Number(line.id.slice(1));
}

/** @param {HTMLElement | undefined} line @param {ScrollLogicalPosition} block */
function selectLine(line, block) {
  if (!line) return;
  currentLine?.classList.remove("current");
  currentLine = line;
  line.classList.add("current");
  one(".source").classList.add("navigated");
  history.replaceState(null, "", `#${line.id}`);
  line.scrollIntoView({ block });
}

/** The next of `lines` after the current line, or after the view if that line has left it.
 * @param {HTMLElement[]} lines @param {number} direction @returns {HTMLElement | undefined} */
function nextLine(lines, direction) {
  const top = currentLine?.getBoundingClientRect().top ?? -1;
  const from = currentLine && top >= 0 && top < innerHeight ? lineNumber(currentLine) : lineAtTop() - 0.5;
  return direction > 0
    ? lines.find((line) => lineNumber(line) > from)
    : lines.findLast((line) => lineNumber(line) < from);
}

/** The number of the first line in view. Measuring chunks first leaves the others without layout.
 * @returns {number} */
function lineAtTop() {
  const edge = Math.max(0, one(".legend").getBoundingClientRect().bottom);
  /** @param {Element} part */
  const inView = (part) => part.getBoundingClientRect().bottom > edge;
  const chunk = all(".source > section").find(inView);
  const line = chunk && all(":scope > div", chunk).find(inView);
  return line ? lineNumber(line) : Infinity;
}

/** The first lines of the missed blocks, without those whose state is switched off.
 * @returns {HTMLElement[]} */
function stops() {
  const on = all("#show-miss:checked, #show-partial:checked").map((input) => input.id.replace("show-", ""));
  return all(".source .stop").filter((line) => on.some((state) => line.classList.contains(state)));
}

/** Draws the missed lines beside the scroll bar. @param {HTMLElement[]} lines */
function drawMap(lines) {
  const map = element("div", { className: "map", ariaHidden: "true" });
  const slots = Math.min(lines.length, 400);
  const drawn = new Set();
  lines.forEach((line, index) => {
    const state = ["miss", "partial"].find((name) => line.classList.contains(name));
    const slot = Math.floor((index * slots) / lines.length);
    if (!state || drawn.has(state + slot)) return;
    drawn.add(state + slot);
    const mark = element("div", { className: state, onclick: () => selectLine(line, "center") });
    Object.assign(mark.style, { top: `${(100 * slot) / slots}%`, height: `${100 / slots}%` });
    map.append(mark);
  });
  if (document.documentElement.scrollHeight > 1.5 * innerHeight) document.body.append(map);
}

/** The members of a set. It is written as the lengths of runs that are in turn outside and inside
 * it, each in base 32 from the lowest digit; digits from "P" say that more follow.
 * @param {string} runs @returns {number[]} */
function decodeSet(runs) {
  const members = [];
  let [next, length, scale, inside] = [0, 0, 1, false];
  for (const character of runs) {
    const digit = character.charCodeAt(0) - 48;
    length += (digit % 32) * scale;
    scale *= 32;
    if (digit >= 32) continue;
    for (let member = next; inside && member < next + length; member++) members.push(member);
    [next, length, scale, inside] = [next + length, 0, 1, !inside];
  }
  return members;
}

/** @typedef {{name: string, origin: string}} Test */

/** @param {string} prefix @param {number} set @returns {Promise<Test[]>} */
async function loadTests(prefix, set) {
  /** @type {[{origins: string[], tests: [origin: number, name: string][]}, string[]]} */
  const [table, sets] = await Promise.all([
    load(`${prefix}.js`),
    load(`${prefix}-${Math.floor(set / SETS_PER_FILE)}.js`),
  ]);
  return decodeSet(sets[set % SETS_PER_FILE])
    .map((member) => table.tests[member])
    .map(([origin, name]) => ({ name, origin: table.origins[origin] }));
}

/** @param {HTMLElement | undefined} line */
function showTests(line) {
  if (!line?.dataset.tests) return;
  selectLine(line, "nearest");
  const tests = loadTests(one(".source").dataset.testData ?? "", Number(line.dataset.tests));
  pick(`Tests that ran line ${lineNumber(line)}`, "test", tests, (test) => `${test.name} ${test.origin}`,
    (test) => element("div", {}, element("code", {}, test.name), element("small", {}, test.origin)));
}

document.addEventListener("DOMContentLoaded", () => {
  if (!one(".file .source")) return;
  const lines = all(".source > section > div");
  const follow = () => selectLine(lines.find((line) => `#${line.id}` === location.hash), "nearest");
  follow();
  addEventListener("hashchange", follow);

  for (const input of /** @type {HTMLInputElement[]} */ (all(".legend input"))) {
    input.checked = (saved.get(input.id) ?? String(input.checked)) === "true";
    input.onchange = () => saved.set(input.id, String(input.checked));
  }
  one("#next-miss").onclick = () => selectLine(nextLine(stops(), 1), "center");
  one("#previous-miss").onclick = () => selectLine(nextLine(stops(), -1), "center");
  const coverable = all(".source > section > div:is(.hit, .partial, .miss)");
  keys.set("J", () => selectLine(nextLine(coverable, 1), "nearest"));
  keys.set("K", () => selectLine(nextLine(coverable, -1), "nearest"));
  keys.set("t", () => showTests(currentLine));
  one(".source").onclick = (event) => {
    const mark = /** @type {Element} */ (event.target).closest("[data-tests] > b");
    showTests(mark?.parentElement ?? undefined);
  };
  drawMap(lines);
});
