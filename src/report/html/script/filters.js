// The fields that narrow a list. Each is one of the address's settings.

/**
 * A choice among options.
 * @param {string} name
 * @param {string} label
 * @param {[string, string][]} options Values with their labels.
 */
function choice(name, label, options) {
  const choices = options.map(([value, text]) => set(el("option", text), { value }));
  const select = /** @type {HTMLSelectElement} */ (el("select", choices));
  const change = () => go({ [name]: select.value, rows: null });
  return {
    node: el("label.field", el("span", label), set(select, { id: `choose-${name}`, change })),
    /**
     * Shows the setting, and gives its value.
     * @param {URLSearchParams} settings
     * @param {string} otherwise The value without a setting, unless it is the first option's.
     */
    read(settings, otherwise = "") {
      const found = [settings.get(name), otherwise].map((wanted) =>
        options.findIndex(([value]) => value === wanted),
      );
      select.selectedIndex = found.find((at) => at >= 0) ?? 0;
      return select.value;
    },
  };
}

/**
 * A field of text.
 * @param {string} name
 * @param {string} label
 * @param {string} placeholder
 */
function textField(name, label, placeholder) {
  const field = document.createElement("input");
  // One search is one step of the browser's history, however many keys it takes.
  const input = () => go({ [name]: field.value, rows: null }, currentRoute().settings.has(name));
  set(field, {
    id: `type-${name}`,
    type: "search",
    placeholder,
    spellcheck: "false",
    autocomplete: "off",
    input,
  });
  return {
    node: el("label.field.grows", el("span", label), field),
    /** Shows the setting, and gives its value. @param {URLSearchParams} settings */
    read(settings) {
      const value = settings.get(name) ?? "";
      if (field.value !== value) field.value = value;
      return value;
    },
  };
}

/** A path with a line or a range of lines after it, as pages and terminals print a place. */
const PATH_AND_LINE = /^(.*?):(\d+)(?:[-–]\d+)?$/;

/**
 * Whether every word of a search is in one of the texts or places. `path:line` finds the place that holds that line.
 * @param {string} search
 * @param {(?string)[]} texts
 * @param {Place[]} places
 */
function matches(search, texts, places = []) {
  const all = [...texts, ...places.flatMap((place) => [place.path, place.function])].join("\n").toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => {
      const [, file, line] = word.match(PATH_AND_LINE) ?? [];
      /** @param {Place} place */
      const holds = ({ path, start_line, end_line }) =>
        start_line <= +line && +line <= end_line && path.toLowerCase().endsWith(file);
      return all.includes(word) || (line !== undefined && places.some(holds));
    });
}

/**
 * Whether a file is `path`, or lies in that folder. Every file is under the empty path.
 * @param {string} file
 * @param {string} path
 */
function isUnder(file, path) {
  return file === path || file.startsWith(path.replace(/[^/]$/, "$&/"));
}

/**
 * The field that narrows a list to a folder or a file. It takes the start of a path or any part of it.
 * @param {string[]} paths Those that there are.
 */
function pathField(paths) {
  const field = textField("path", "Path", "A folder or a file");
  return {
    node: field.node,
    /**
     * Gives the test of a file, if there is a path.
     * @param {URLSearchParams} settings
     * @returns {((file: string) => boolean) | undefined}
     */
    read(settings) {
      const path = field.read(settings).trim().replace(PATH_AND_LINE, "$1");
      if (!path) return undefined;
      const isWhole = paths.some((file) => isUnder(file, path));
      return (file) => (isWhole ? isUnder(file, path) : matches(path, [file]));
    },
  };
}
