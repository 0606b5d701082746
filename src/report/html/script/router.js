// Keeps the view in step with the address: `#/page/id?setting=value`.

/**
 * @typedef {object} View
 * @property {string} title
 * @property {Content} content
 * @property {(settings: URLSearchParams) => void} [update] Draws what depends on the address's settings.
 *
 * @typedef {object} Tab
 * @property {string} page The first part of its address.
 * @property {string} label
 * @property {number} [count]
 * @property {(id: string) => View} view Its view, or that of one of its items.
 *
 * @typedef {Record<string, string | number | null>} Settings
 */

function currentRoute() {
  const [path, ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, settings: new URLSearchParams(query.join("?")) };
}

/**
 * The address of a view. An empty setting is left out.
 * @param {string} path
 * @param {Settings} settings
 */
function address(path, settings = {}) {
  const given = Object.entries(settings).filter(([, value]) => value !== null && value !== "");
  const query = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
  return `#/${path}${query && "?"}${query}`;
}

/**
 * The address of this view with some settings changed.
 * @param {Settings} changes
 */
function here(changes) {
  const { path, settings } = currentRoute();
  return address(path, { ...Object.fromEntries(settings), ...changes });
}

/**
 * Changes settings of this view. With `replace`, the back button passes over the change.
 * @param {Settings} changes
 */
function go(changes, replace = false) {
  if (replace) location.replace(here(changes));
  else location.hash = here(changes);
}

/**
 * Shows the view at the address, now and whenever it changes.
 * @param {Tab[]} tabs
 */
function startRouter(tabs) {
  const [main, subject] = [byId("view"), document.title];
  /** How far each entry of the browser's history was scrolled. @type {Map<number, number>} */
  const scrolled = new Map();
  /** @type {{path: string, view: View} | undefined} */
  let shown;
  let entry = 0;

  const draw = () => {
    scrolled.set(entry, scrollY);
    entry = history.state ?? Math.random();
    history.replaceState(entry, "");
    const { path, settings } = currentRoute();
    if (shown?.path === path) {
      const focused = document.activeElement?.id;
      shown.view.update?.(settings);
      if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
      return;
    }
    const [page, id = ""] = path.split("/");
    const current = tabs.find((tab) => tab.page === page);
    const view = current?.view(id) ?? notFound("view");
    fill(byId("tabs"), tabs.length > 1 && tabs.map((tab) => tabLink(tab, tab === current)));
    fill(main, view.content);
    view.update?.(settings);
    document.title = visible(`${view.title} · ${subject}`);
    if (shown) main.focus({ preventScroll: true });
    scrollTo(0, scrolled.get(entry) ?? 0);
    shown = { path, view };
  };
  history.scrollRestoration = "manual";
  addEventListener("hashchange", draw);
  draw();
}

/**
 * @param {Tab} tab
 * @param {boolean} isCurrent
 */
function tabLink(tab, isCurrent) {
  const badge = tab.count !== undefined && el("span.count", number(tab.count));
  return set(link(address(tab.page), tab.label, badge), { "aria-current": isCurrent && "page" });
}

/**
 * @param {string} what
 * @returns {View}
 */
function notFound(what) {
  const title = `This report has no such ${what}`;
  const hint = [
    "The link may be from another run, or to a part that did not fit. ",
    link("#/", "Go to the start"),
  ];
  return { title, content: emptyState(title, hint) };
}
