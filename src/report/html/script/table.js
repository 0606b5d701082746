// Tables, plain or sorted and paged through the address.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: T) => Content} cell
 * @property {string} [style] Classes of its cells: `main`, `number`, `wraps`, `picture` if it only repeats a
 *   number and may be dropped, and `extra` if a narrow window must set the cells under the main one.
 * @property {(row: T) => number | string} [key] What it sorts by: numbers fall and names rise at first.
 */

const PAGE_ROWS = 50;

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {(column: Column<T>, cell: HTMLElement) => HTMLElement} dress Adds to a column's header.
 */
function table(columns, rows, dress = (_, cell) => cell) {
  const head = columns.map((column) =>
    dress(column, set(el(`th.${column.style ?? ""}`, column.label), { scope: "col" })),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      ...columns.map((column) =>
        set(el(`td.${column.style ?? ""}`, column.cell(row)), { "data-label": column.label }),
      ),
    ),
  );
  return el("div.table", el("table", el("thead", el("tr", head)), el("tbody", body)));
}

/** @param {{label: string}} column */
function sortName(column) {
  return column.label.toLowerCase().replace(/\W+/g, "-");
}

/**
 * Rows as the settings `sort` and `reverse` order them. Unsorted, they keep their order.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {URLSearchParams} settings
 */
function sortedRows(columns, rows, settings) {
  const by = columns.find((column) => column.key && sortName(column) === settings.get("sort"));
  const key = by?.key;
  const rises = Boolean(key && rows.length && typeof key(rows[0]) === "string") !== settings.has("reverse");
  if (key)
    rows = rows.toSorted((a, b) => (Number(key(a) > key(b)) - Number(key(a) < key(b))) * (rises ? 1 : -1));
  return { rows, by, rises };
}

/**
 * A table that follows the settings `sort`, `reverse` and `rows`.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} unsorted
 * @param {URLSearchParams} settings
 */
function sortableTable(columns, unsorted, settings) {
  const [{ rows, by, rises }, reverse] = [sortedRows(columns, unsorted, settings), settings.has("reverse")];
  const most = Math.max(PAGE_ROWS, Number(settings.get("rows")) || 0);
  const grid = table(columns, rows.slice(0, most), (column, cell) => {
    if (!column.key) return cell;
    const again = column === by;
    const sort = () =>
      go({ sort: again && reverse ? null : sortName(column), reverse: again && !reverse ? 1 : null });
    fill(cell, button(column.label, sort, { id: `sort-${sortName(column)}` }));
    return set(cell, { "aria-sort": again && (rises ? "ascending" : "descending") });
  });
  // The button has the id of the first row that it will bring, which therefore gets the focus.
  grid
    .querySelectorAll("tbody tr")
    .forEach((row, at) => row.querySelector("a")?.setAttribute("id", `row-${at}`));
  const more = button("Show more", () => go({ rows: most * 3 }, true), { id: `row-${most}` });
  return [
    grid,
    rows.length > most && el("p.more", `${number(most)} of ${number(rows.length)} are shown.`, more),
  ];
}

/**
 * What a filtered list shows: how many rows match, and the rows or a way out.
 * @param {string} noun
 * @param {string} order How the rows stand until a column is sorted.
 */
function filteredRows(noun, order) {
  const [status, body] = [set(el("p.status"), { role: "status" }), el("div")];
  return {
    node: el("div", status, body),
    /**
     * @template T
     * @param {Column<T>[]} columns
     * @param {T[]} rows
     * @param {URLSearchParams} settings
     * @param {Content} [remark]
     */
    show(columns, rows, settings, remark) {
      const isFiltered = [...settings.keys()].some((name) => !["sort", "reverse", "rows"].includes(name));
      const clear = isFiltered && link(address(currentRoute().path), "Clear the filters");
      const ordered = rows.length > 1 && !settings.has("sort") && `, ${order}`;
      fill(status, el("span", count(rows.length, noun), ordered, ". ", remark), clear);
      const none = emptyState(`No ${noun} matches`, "Try fewer words, or another choice above.");
      fill(body, rows.length ? sortableTable(columns, rows, settings) : none);
    },
  };
}

/**
 * Filters above a table whose rows each open a view.
 * @template T
 * @typedef {object} List
 * @property {string} page
 * @property {string} label
 * @property {Child[]} content
 * @property {(settings: URLSearchParams) => void} update
 * @property {(settings: URLSearchParams) => T[]} rows As the settings filter and order them.
 */

/**
 * The way from an item back to its list, and on to its neighbours there.
 * @template {{id: string}} T
 * @param {List<T>} list
 * @param {T} item
 * @param {Settings} otherwise The list's settings, if those of the address do not let the item through.
 */
function listTrail({ page, label, rows }, item, otherwise = {}) {
  const given = { ...Object.fromEntries(currentRoute().settings), ...ITEM_SETTINGS };
  /** @param {Settings} settings */
  const rowsWith = (settings) => rows(new URLSearchParams(address("", settings).slice(2)));
  const settings = /** @type {Settings} */ (rowsWith(given).includes(item) ? given : otherwise);
  const peers = rowsWith(settings);
  const at = peers.indexOf(item);
  /** @type {(to: T | undefined, id: string, words: string) => Child} */
  const turn = (to, id, words) =>
    set(el("a", words), {
      id,
      href: to && address(`${page}/${to.id}`, settings),
      role: "link",
      tabindex: !to && -1,
      "aria-disabled": !to && "true",
    });
  /** @type {Settings} */
  const inView =
    at < Math.max(PAGE_ROWS, Number(settings.rows) || 0)
      ? {}
      : { rows: Math.ceil((at + 1) / PAGE_ROWS) * PAGE_ROWS };
  return {
    back: set(link(address(page, { ...settings, ...inView }), label), { id: "to-list" }),
    pager:
      peers.length > 1 &&
      el(
        "span.pager",
        turn(peers[at - 1], "previous", "← Previous"),
        `${number(at + 1)} of ${number(peers.length)}`,
        turn(peers[at + 1], "next", "Next →"),
      ),
  };
}
