// Where in the tree today's copies and open missed fixes sit, one folder at a time.

/** @typedef {{path: string, copies: number, harmful: number, open: number}} TreeEntry */

const TREE_ROWS = 8;

/**
 * The files that hold a copy or an open missed fix that is more than a note.
 * @param {ScanReport} report
 */
function countedFiles({ genealogies, findings }) {
  /** @type {TreeEntry[]} */
  const counts = genealogies.listed.flatMap(({ alive, lanes, size, patterns }) => {
    const harmful = patterns.inconsistent ? 1 : 0;
    return lanes
      .slice(0, alive ? size : 0)
      .map(([path]) => ({ path: genealogies.paths[path], copies: 1, harmful, open: 0 }));
  });
  const open = strongFindings(findings);
  return counts.concat(open.map(({ missed }) => ({ path: missed.path, copies: 0, harmful: 0, open: 1 })));
}

/**
 * The longest folder, with its last slash, that holds all of these files.
 * @param {TreeEntry[]} files
 */
function commonFolder(files) {
  let folder = files[0].path.replace(/[^/]*$/, "");
  for (const { path } of files) while (!path.startsWith(folder)) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

/**
 * What lies directly in a folder, the most copies first. A folder with one entry is passed through.
 * @param {TreeEntry[]} files
 * @param {string} folder
 * @returns {TreeEntry[]}
 */
function folderEntries(files, folder) {
  /** @type {Map<string, TreeEntry[]>} */
  const children = new Map();
  for (const file of files) {
    const name = file.path.slice(folder.length).replace(/\/.*/s, "/");
    if (!children.get(name)?.push(file)) children.set(name, [file]);
  }
  const entries = [...children].map(([name, inside]) => {
    /** @param {"copies" | "harmful" | "open"} field */
    const sum = (field) => inside.reduce((total, file) => total + file[field], 0);
    const path = name.endsWith("/") ? commonFolder(inside) : folder + name;
    return { path, copies: sum("copies"), harmful: sum("harmful"), open: sum("open") };
  });
  return entries.sort(byCopies);
}

/** @type {(a: TreeEntry, b: TreeEntry) => number} */
const byCopies = (a, b) => b.copies - a.copies || b.open - a.open;

/**
 * Opens the first of a few entries if it is a folder with most of the copies, since it alone says little.
 * @param {TreeEntry[]} entries
 * @param {TreeEntry[]} files
 * @returns {TreeEntry[]}
 */
function unfolded(entries, files) {
  const [first, ...others] = entries;
  const rest = others.reduce((sum, entry) => sum + entry.copies, 0);
  if (entries.length >= TREE_ROWS || !first.path.endsWith("/") || first.copies <= rest) return entries;
  const inside = files.filter(({ path }) => path.startsWith(first.path));
  return unfolded([...folderEntries(inside, first.path), ...others].sort(byCopies), files);
}

/**
 * @param {TreeEntry[]} files
 * @param {URLSearchParams} settings
 */
function treeView(files, settings) {
  const asked = files.filter(({ path }) => isUnder(path, settings.get("in") ?? ""));
  const inside = asked.length ? asked : files;
  const [root, folder] = [commonFolder(files), commonFolder(inside)];
  const entries = unfolded(folderEntries(inside, folder), inside);
  const up = commonFolder([...inside, ...nearestOutside(files, folder)]);
  const all = settings.has("all");
  /** @type {(value: number, page: string, filters: Settings) => Child} */
  const linked = (value, page, filters) =>
    value ? link(address(page, filters), number(value)) : el("span.faint", 0);
  /** @type {Column<TreeEntry>[]} */
  const columns = [
    {
      // A zero-width space lets a long path wrap after its slashes.
      label: folder.replaceAll("/", "/\u200b") || "Folder or file",
      style: "main",
      cell: ({ path }) => {
        const name = pathLabel(path.slice(folder.length));
        return path.endsWith("/") ? link(here({ in: path, all: null }), name) : name;
      },
    },
    { label: "", style: "picture", cell: ({ copies }) => meter(copies / (entries[0].copies || 1)) },
    {
      label: "Copies",
      style: "number",
      cell: ({ path, copies }) => linked(copies, "genealogies", { path, state: "alive" }),
    },
    {
      label: "Harmful",
      style: "number",
      cell: ({ path, harmful }) =>
        linked(harmful, "genealogies", { path, state: "alive", pattern: "inconsistent" }),
    },
    {
      label: "Missed fixes",
      style: "number",
      cell: ({ path, open }) => linked(open, "fixes", { path, level: "error,warning" }),
    },
  ];
  const toggle = () => go({ all: all ? null : 1 }, true);
  return [
    table(columns, all ? entries : entries.slice(0, TREE_ROWS)),
    el(
      "p.more",
      folder !== root &&
        set(link(here({ in: up, all: null }), `↑ Up to ${up || "the top"}`), { id: "tree-up" }),
      entries.length > TREE_ROWS &&
        button(all ? "Show fewer" : `Show all ${number(entries.length)}`, toggle, { id: "tree-all" }),
    ),
  ];
}

/**
 * The files outside a folder that share the nearest folder above it.
 * @param {TreeEntry[]} files
 * @param {string} folder
 * @returns {TreeEntry[]}
 */
function nearestOutside(files, folder) {
  if (!folder) return [];
  const parent = folder.replace(/[^/]*\/$/, "");
  const found = files.filter(({ path }) => path.startsWith(parent) && !path.startsWith(folder));
  return found.length ? found : nearestOutside(files, parent);
}
