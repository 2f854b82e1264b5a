/** @import { Hop, Tag, Tagged, View } from "./types.js" */
import { backend } from "./backend.js";
import { fill, h, icon, keepingFocus } from "./dom.js";
import { count, hueOf, number } from "./format.js";
import { KINDS, sample } from "./kinds.js";
import { here, href, withParams } from "./route.js";
import { diagnosticNotices, empty, filterBox, gapsNotice, heading, nameLink, ownedBy, PAGE_SIZE, pager, placeLink, table, tagChip, working } from "./widgets.js";

/** @param {Tag} tag @param {boolean} chosen */
function listed(tag, chosen) {
  return h("a", { href: href("tags", { tag: tag.name }), "aria-current": chosen && "true", "data-key": `tag ${tag.name}`, "--hue": hueOf(tag.name) },
    icon("tag"), h("span", "name", tag.name), h("span", "muted", number(tag.names)));
}

/** @param {Tag} tag */
function summary(tag) {
  const facts = [`${number(tag.declared)} declared`, `${number(tag.names - tag.declared)} inherited`, tag.uncertain && `${number(tag.uncertain)} of all these only possible`, `in ${count(tag.tables, "table")}`];
  return [
    h("div", "title", h("h2", "", tag.name), tag.masks.length > 0 ? h("span", "badge good", `masked: ${tag.masks.join(", ")}`) : h("span", "badge", "no mask names this tag"),
      h("span", "spacer"), h("span", "muted", facts.filter(Boolean).join(" · "))),
    h("ul", { class: "spread", "aria-label": "Names in each database" }, tag.databases.map((database) =>
      h("li", { "--hue": hueOf(`${database.name}.`), "--share": database.names },
        database.name ? h("a", { href: here({ q: `${database.name}.`, offset: null }) }, database.name) : "(none)", h("span", "muted", number(database.names))))),
  ];
}

/** @param {Hop} hop @param {number} i @param {Hop[]} via */
function step(hop, i, via) {
  return h("li", "", hop.kind === "declared" ? h("span", "badge", "declared") : h("span", { title: KINDS[hop.kind].meaning }, sample(hop.kind, hop.certain)),
    h("span", "", nameLink(hop.name), (via[i + 1] ?? hop).tag !== hop.tag && [" ", tagChip(hop.tag)]), placeLink(hop.place));
}

/** @param {Tagged} item */
const row = (item) => h("tr", "",
  h("td", "", nameLink(item.name), ownedBy(item.owners), item.doubt && h("div", "doubt", h("span", "badge warning", "possibly"), " ", item.doubt)),
  h("td", "", h("ol", "via", item.via.map(step).toSpliced(item.via.length / 2, 0, ...(item.skipped ? [h("li", "muted", `${item.skipped} more`)] : [])))));

/** @returns {View} */
export function tagsPage() {
  const [remarks, list, about, names] = [h("div", "remarks"), h("nav", { class: "side", "aria-label": "Tags" }), h("div", "about"), h("div", "")];
  const filter = filterBox("Filter names");
  const layout = h("div", "split", list, h("section", "panel", about, h("div", "controls", filter.element), names));
  const body = h("div", "", working());
  return {
    element: h("div", "page", heading("Tags", "Where each tag has spread, and the shortest way by which it got there."), remarks, body),
    async update(params, _, signal) {
      const { tags, gaps, diagnostics } = await backend.tags(params, signal);
      fill(remarks, gapsNotice(gaps, (places) => `Tags may have spread further, by way of ${places} that could write any table`), diagnosticNotices(diagnostics));
      if (tags.length === 0) {
        return void fill(body, empty("No tag is declared yet", "Declare them under ", h("code", "", "tags"), " in bloodline.yaml. ", h("code", "", "bloodline tags suggest"), " finds columns that look personal."));
      }
      const name = params.get("tag") ?? tags[0].name;
      const page = await backend.tagged(withParams({ tag: name, limit: PAGE_SIZE }, params), signal);
      if (!layout.isConnected) fill(body, layout);
      filter.sync();
      keepingFocus(() => {
        fill(list, tags.map((tag) => listed(tag, tag.name === name)));
        fill(about, tags.filter((tag) => tag.name === name).map(summary));
        fill(names, page.items.length > 0 ? table("tagged", ["Name", "Why"], page.items.map(row)) : empty("No name matches"), pager(page, "name"));
      });
    },
  };
}
