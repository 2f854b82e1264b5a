// The search box, a combobox that asks as one types.
/** @import { Match, Matches } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, icon, isTyping } from "./dom.js";
import { messageOf, number } from "./format.js";
import { go, graphOf, href, withParams } from "./route.js";

/** @param {string} text @param {string} query */
function emphasised(text, query) {
  const words = query.split(/[\s.]+/).filter(Boolean).map((word) => word.replace(/[\\^$*+?()[\]{}|]/g, "\\$&"));
  return words.length ? text.split(new RegExp(`(${words.join("|")})`, "i")).map((part, i) => (i % 2 ? h("b", "", part) : part)) : text;
}

/** @param {Matches} found */
function footnote(found) {
  if (found.pending) return "Columns are still being indexed…";
  if (found.total === 0) return "Nothing matches.";
  return found.total > found.items.length ? `${number(found.total - found.items.length)} more. Add a word to narrow them.` : "";
}

export function searchBox() {
  const label = "Search tables, columns and tags";
  const input = h("input", {
    id: "search", type: "text", placeholder: label, "aria-label": label, autocomplete: "off", spellcheck: "false",
    role: "combobox", "aria-autocomplete": "list", "aria-controls": "matches", "aria-expanded": "false",
  });
  const list = h("ul", { id: "matches", role: "listbox", "aria-label": "Matches", tabindex: -1 });
  const note = h("p", { class: "muted", role: "status" });
  const popup = h("div", { class: "popup", hidden: true, onmousedown: (event) => event.preventDefault() }, list, note);
  /** @type {Match[]} */
  let matches = [];
  let active = 0;
  let asking = new AbortController();
  let answered = Promise.resolve();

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
    go(match.kind === "tag" ? href("tags", { tag: match.name }) : graphOf(match.name));
  }

  async function ask() {
    asking.abort();
    const { signal } = (asking = new AbortController());
    const query = input.value.trim();
    if (!query) {
      matches = [];
      return show(false);
    }
    try {
      const found = await backend.search(withParams({ q: query }), signal);
      if (signal.aborted) return;
      matches = found.items;
      note.textContent = footnote(found);
      if (found.pending) setTimeout(() => signal.aborted || ask(), 1000);
    } catch (error) {
      if (signal.aborted) return;
      matches = [];
      note.textContent = messageOf(error);
    }
    fill(list, matches.map((match, i) => h("li", { id: `match-${i}`, role: "option", onclick: () => choose(match) },
      icon(match.kind), h("span", "name", emphasised(match.name, query)), h("span", "comment muted", match.comment), h("span", "muted", match.kind))));
    show(true);
    activate(0);
  }

  for (const type of ["input", "focus"]) input.addEventListener(type, () => (answered = ask()));
  input.addEventListener("blur", () => {
    asking.abort();
    show(false);
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") activate((active + (event.key === "ArrowUp" ? matches.length - 1 : 1)) % (matches.length || 1));
    else if (event.key === "Enter") answered.then(() => choose(matches[active])); // a quick typist is ahead of the list
    else if (event.key === "Escape") input.blur();
    else return;
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if ((event.key === "/" && !isTyping(event)) || (event.key === "k" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      input.focus();
    }
  });
  return h("div", { class: "search", role: "search" }, icon("search"), input, h("kbd", "", "/"), popup);
}
