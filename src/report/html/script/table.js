// Tables, plain or sorted and paged through the address.

/**
 * @template T
 * @typedef {object} Column
 * @property {string} label
 * @property {(row: T) => Content} cell
 * @property {string} [style] Classes of its cells: `main`, `number`, and `extra` if a narrow window may drop it.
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
    el("tr", ...columns.map((column) => el(`td.${column.style ?? ""}`, column.cell(row)))),
  );
  return el("div.table", el("table", el("thead", el("tr", head)), el("tbody", body)));
}

/**
 * A table that follows the settings `sort`, `reverse` and `rows`. Unsorted, the rows keep their order.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {URLSearchParams} settings
 */
function sortableTable(columns, rows, settings) {
  /** @param {Column<T>} column */
  const nameOf = (column) => column.label.toLowerCase().replace(/\W+/g, "-");
  const sorted = columns.find((column) => column.key && nameOf(column) === settings.get("sort"));
  const [key, reverse] = [sorted?.key, settings.has("reverse")];
  const rises = Boolean(key && rows.length && typeof key(rows[0]) === "string") !== reverse;
  if (key)
    rows = rows.toSorted((a, b) => (Number(key(a) > key(b)) - Number(key(a) < key(b))) * (rises ? 1 : -1));

  const most = Math.max(PAGE_ROWS, Number(settings.get("rows")) || 0);
  const grid = table(columns, rows.slice(0, most), (column, cell) => {
    if (!column.key) return cell;
    const again = column === sorted;
    const sort = () =>
      go({ sort: again && reverse ? null : nameOf(column), reverse: again && !reverse ? 1 : null });
    fill(cell, button(column.label, sort, { id: `sort-${nameOf(column)}` }));
    return set(cell, { "aria-sort": again && (rises ? "ascending" : "descending") });
  });
  const more = button("Show more", () => go({ rows: most * 3 }, true), { id: "more-rows" });
  return [
    grid,
    rows.length > most && el("p.more", `${number(most)} of ${number(rows.length)} are shown.`, more),
  ];
}

/**
 * What a filtered list shows: how many rows match, and the rows or a way out.
 * @template T
 * @param {Column<T>[]} columns
 * @param {string} noun
 */
function filteredList(columns, noun) {
  const [status, body] = [set(el("p.status"), { role: "status" }), el("div")];
  return {
    node: el("div", status, body),
    /**
     * @param {T[]} rows
     * @param {URLSearchParams} settings
     * @param {string} order How the rows stand until a column is sorted.
     */
    show(rows, settings, order) {
      const isFiltered = [...settings.keys()].some((name) => !["sort", "reverse", "rows"].includes(name));
      const clear = isFiltered && link(address(currentRoute().path), "Clear the filters");
      const ordered = rows.length > 1 && !settings.has("sort") && `, ${order}`;
      fill(status, el("span", count(rows.length, noun), ordered), clear);
      const none = emptyState(`No ${noun} matches`, "Try fewer words, or another choice above.");
      fill(body, rows.length ? sortableTable(columns, rows, settings) : none);
    },
  };
}
