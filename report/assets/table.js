// Sorting, filtering and folding of a table that is complete without them.

/** @typedef {object} Row
 * @property {HTMLTableRowElement} element
 * @property {string} text What the filter looks at, and the first column's sort key.
 * @property {Row[]} children
 * @property {boolean} open
 */

/** Nests the rows by their `data-depth`.
 * @param {HTMLTableElement} table @returns {Row[]} */
function readRows(table) {
  /** @type {Row[][]} */
  const levels = [[]];
  for (const element of table.tBodies[0].rows) {
    const depth = Number(element.dataset.depth ?? 0);
    const text = element.dataset.name ?? element.cells[0].textContent ?? "";
    /** @type {Row} */
    const row = { element, text, children: [], open: true };
    levels[depth].push(row);
    levels[depth + 1] = row.children;
  }
  return levels[0];
}

/** Orders rows by a column. Cells without a figure come last in both directions.
 * @param {number} column @param {number} direction @returns {(a: Row, b: Row) => number} */
function byColumn(column, direction) {
  const names = new Intl.Collator("en", { numeric: true });
  /** @param {Row} row */
  const figure = (row) => parseFloat(row.element.cells[column].dataset.value ?? "");
  return (a, b) => {
    if (column === 0) return direction * names.compare(a.text, b.text);
    const [x, y] = [figure(a), figure(b)];
    return Number(isNaN(x)) - Number(isNaN(y)) || direction * (x - y) || 0;
  };
}

/** A table with its toolbar. The view is in the address, and but for the filter is remembered. */
class Listing {
  /** @param {HTMLElement} section */
  constructor(section) {
    this.id = section.id;
    this.table = /** @type {HTMLTableElement} */ (one("table", section));
    this.headers = /** @type {HTMLTableCellElement[]} */ (all("thead th", section));
    this.inputs = /** @type {HTMLInputElement[]} */ (all(".toolbar input", section));
    this.status = one("output", section);
    this.rows = readRows(this.table);
    this.view = new URLSearchParams(saved.get(this.id) ?? "");
    for (const [name, value] of new URLSearchParams(location.search)) {
      if (name.startsWith(`${this.id}.`)) this.view.set(name.slice(this.id.length + 1), value);
    }
    this.inputs.forEach((input) => this.wireInput(input));
    this.headers.forEach((header) => this.wireHeader(header));
    this.rows.forEach((row) => this.wireFold(row));
    this.draw();
  }

  /** @param {HTMLInputElement} input */
  wireInput(input) {
    const isSwitch = input.type === "checkbox";
    if (isSwitch) input.checked = this.view.get(input.name) === "1";
    else input.value = this.view.get(input.name) ?? "";
    input.oninput = () => this.change(input.name, isSwitch ? String(Number(input.checked)) : input.value);
    if (isSwitch) return;
    input.onkeydown = (event) => {
      if (event.key === "Escape") input.blur();
      if (event.key === "Enter") one("tbody tr:not(.group) a", this.table)?.click();
    };
  }

  /** @param {HTMLElement} header */
  wireHeader(header) {
    const name = header.dataset.sort;
    if (!name) return;
    const onclick = () => {
      const descending = header.ariaSort ? header.ariaSort === "ascending" : "largestFirst" in header.dataset;
      this.change("sort", (descending ? "-" : "") + name);
    };
    header.replaceChildren(element("button", { onclick }, ...header.childNodes));
  }

  /** @param {Row} row */
  wireFold(row) {
    if (row.children.length === 0) return;
    const button = element("button", { className: "fold", ariaLabel: row.text, ariaExpanded: "true" });
    button.onclick = () => {
      row.open = !row.open;
      button.ariaExpanded = String(row.open);
      this.draw();
      button.focus();
    };
    row.element.cells[0].prepend(button);
    row.children.forEach((child) => this.wireFold(child));
  }

  /** @param {string} name @param {string} value */
  change(name, value) {
    this.view.set(name, value);
    const lasting = new URLSearchParams(this.view);
    lasting.delete("filter");
    saved.set(this.id, lasting.toString());
    const address = new URL(location.href);
    for (const [key, setting] of this.view) address.searchParams.set(`${this.id}.${key}`, setting);
    history.replaceState(null, "", address);
    this.draw();
  }

  /** Marks the sorted column, and returns its order.
   * @returns {(a: Row, b: Row) => number} */
  order() {
    const sort = this.view.get("sort") ?? "";
    const chosen = this.headers.find((header) => header.dataset.sort === sort.replace(/^-/, ""));
    if (chosen) {
      this.headers.forEach((header) => (header.ariaSort = null));
      chosen.ariaSort = sort.startsWith("-") ? "descending" : "ascending";
    }
    const columns = this.headers.flatMap((header) => Array(header.colSpan).fill(header.ariaSort));
    const column = columns.findIndex(Boolean);
    return byColumn(column, columns[column] === "ascending" ? 1 : -1);
  }

  draw() {
    const filter = this.view.get("filter") ?? "";
    const [flat, hideCovered] = ["flat", "hide"].map((name) => this.view.get(name) === "1");
    const matches = matcher(filter);
    const order = this.order();
    /** @param {Row} row @returns {Row[]} */
    const leaves = (row) => (row.children.length ? row.children.flatMap(leaves) : [row]);
    /** @param {Row} row */
    const wanted = (row) => matches(row.text) && !(hideCovered && "covered" in row.element.dataset);
    /** @param {Row[]} rows @returns {HTMLElement[]} */
    const visible = (rows) => rows.filter((row) => leaves(row).some(wanted)).sort(order)
      .flatMap((row) => [row.element, ...(row.open || filter ? visible(row.children) : [])]);

    const every = this.rows.flatMap(leaves);
    this.table.classList.toggle("flat", flat);
    const [body, rows] = [this.table.tBodies[0], visible(flat ? every : this.rows)];
    // Most pages open in the order that they were written in, and need no second layout.
    const now = [...body.rows];
    if (rows.length !== now.length || rows.some((row, index) => row !== now[index])) body.replaceChildren(...rows);
    const shown = every.filter(wanted).length;
    this.status.textContent = shown < every.length ? `${shown} of ${every.length} shown` : "";
  }
}

document.addEventListener("DOMContentLoaded", () => {
  const sections = all("section.sortable");
  if (sections.length === 0) return;
  sections.forEach((section) => new Listing(section));
  keys.set("/", () => one("input[name=filter]").focus());
  keys.set("j", () => moveFocus(all(".listing tbody th a"), 1));
  keys.set("k", () => moveFocus(all(".listing tbody th a"), -1));
});
