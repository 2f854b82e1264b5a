// The search box, a combobox that asks as one types.
/** @import { Match, Matches } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, icon, isTyping } from "./dom.js";
import { messageOf, number } from "./format.js";
import { go, graphOf, href, withParams } from "./route.js";

/** How many matches are asked for at once. The next come when the end of the list is reached. */
const BATCH = 50;

/** @param {string} text @param {string} query */
function emphasised(text, query) {
  const words = query.split(/[\s.]+/).filter(Boolean).map((word) => word.replace(/[\\^$*+?()[\]{}|]/g, "\\$&"));
  return words.length ? text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, i) => (i % 2 ? h("b", "", part) : part)) : text;
}

/** @param {Matches} found @param {number} listed */
function footnote(found, listed) {
  if (found.pending) return "Columns and keys are still being indexed…";
  if (found.total === 0) return "Nothing matches.";
  return found.total > listed ? `${number(listed)} of ${number(found.total)}. Scroll for more, or add a word.` : "";
}

/** @param {Match} match */
function urlOf({ kind, name }) {
  if (kind === "tag") return href("tags", { tag: name });
  return kind === "database" ? href("tables", { database: name }) : graphOf(name);
}

export function searchBox() {
  const label = "Search tables, columns, keys and tags";
  const input = h("input", {
    id: "search", type: "text", placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false",
    role: "combobox", "aria-autocomplete": "list", "aria-controls": "matches", "aria-expanded": "false",
  });
  const list = h("ul", { id: "matches", role: "listbox", "aria-label": "Matches", tabindex: -1 });
  const note = h("p", { class: "muted", role: "status" });
  const popup = h("div", { class: "popup", hidden: true, onmousedown: (event) => event.preventDefault() }, list, note);
  /** @type {Match[]} */
  let matches = [];
  /** Whether there are more matches, and nobody has asked for them yet. */
  let more = false;
  let active = 0;
  let asking = new AbortController();
  let answered = Promise.resolve();
  /** What had the focus before the box did. @type {EventTarget | null} */
  let cameFrom = null;

  /** @param {boolean} open */
  function show(open) {
    popup.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
  }

  /** @param {number} index */
  function activate(index) {
    active = index;
    [...list.children].forEach((option, i) => option.setAttribute("aria-selected", String(i === index)));
    list.children[index]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  /** @param {Match | undefined} match */
  function choose(match) {
    if (!match) return;
    input.value = "";
    document.querySelector("main")?.focus();
    go(urlOf(match));
  }

  function leave() {
    const target = cameFrom instanceof HTMLElement && cameFrom.isConnected ? cameFrom : document.querySelector("main");
    target?.focus({ preventScroll: true });
  }

  /** @param {Match} match @param {number} i @param {string} query */
  const option = (match, i, query) => h("li", { id: `match-${i}`, role: "option", onclick: () => choose(match) },
    icon(match.kind), h("span", "name", emphasised(match.name, query)), h("span", "comment muted", match.comment), h("span", "muted", match.kind));

  /** @param {number} offset How many of the listed matches stay. */
  async function ask(offset) {
    asking.abort();
    asking = new AbortController();
    const { signal } = asking;
    const query = input.value.trim();
    more = false;
    if (!query) {
      matches = [];
      return show(false);
    }
    try {
      const found = await backend.search(withParams({ q: query, offset, limit: BATCH }), signal);
      if (signal.aborted) return;
      matches = [...matches.slice(0, offset), ...found.items];
      more = !found.pending && matches.length < found.total;
      note.textContent = footnote(found, matches.length);
      if (found.pending) setTimeout(() => signal.aborted || ask(0), 500);
    } catch (error) {
      if (signal.aborted) return;
      matches = matches.slice(0, offset);
      note.textContent = messageOf(error);
    }
    const options = matches.slice(offset).map((match, i) => option(match, offset + i, query));
    show(true);
    if (offset > 0) return list.append(...options);
    fill(list, options);
    activate(0);
  }

  list.addEventListener("scroll", () => {
    if (more && list.scrollTop + 2 * list.clientHeight > list.scrollHeight) ask(matches.length);
  });
  input.addEventListener("input", () => (answered = ask(0)));
  input.addEventListener("focus", (event) => {
    cameFrom = event.relatedTarget;
    answered = ask(0);
  });
  input.addEventListener("blur", () => {
    asking.abort();
    show(false);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") activate((active + (event.key === "ArrowUp" ? matches.length - 1 : 1)) % (matches.length || 1));
    else if (event.key === "Enter") answered.then(() => choose(matches[active])); // a quick typist is ahead of the list
    else if (event.key === "Escape") leave();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if ((event.key === "/" && !isTyping(event)) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
  return h("div", { class: "search", role: "search" }, icon("search"), input, h("kbd", "", "/"), popup);
}
