"use strict";
// Adds search, filters and sorting to the table of deletions, which is whole without them.
(() => {
  const table = document.getElementById("deletion-table");
  if (!table) return;

  const pageSize = 100;
  const filterColumns = [2, 3, 4, 5, 6];
  const headers = [...table.tHead.rows[0].cells];
  const rows = [...table.querySelectorAll(":scope > tbody > tr")].map((element) => ({
    element,
    cells: [...element.cells].map((cell, column) => (column ? cell : cell.querySelector("summary")).textContent),
    text: "",
  }));
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const search = make("input", { type: "search", placeholder: "Name, type, caller or address" });
  const filters = filterColumns
    .map((column) => ({ column, values: [...new Set(rows.map((row) => row.cells[column]))].sort() }))
    .filter(({ values }) => values.length > 1)
    .map(({ column, values }) => {
      const options = values.filter(Boolean).map((value) => new Option(value, value));
      return { column, select: make("select", { name: headers[column].textContent }, new Option("All", ""), ...options) };
    });
  const labels = filters.map(({ select }) => make("label", {}, select.name, select));
  const tools = make("div", { className: "tools", role: "search" }, make("label", {}, "Search", search), ...labels);
  const status = make("span", { role: "status" });
  const more = make("button", { type: "button" }, "Show more");
  const body = make("tbody", {});
  table.replaceChildren(table.tHead, body);
  table.classList.add("live");
  table.before(tools);
  table.after(make("p", { className: "paging" }, status, more));

  // The evidence of late rows waits in a noscript element, as the page's own escaped markup.
  const unfold = (element) => {
    const waiting = element.querySelector("noscript");
    waiting?.replaceWith(make("div", { innerHTML: waiting.textContent }));
  };
  const searchText = (element) => {
    const text = element.textContent.toLowerCase();
    return element.querySelector("noscript") ? text.replace(/<[^>]*>/g, "").replaceAll("&#34;", '"').replaceAll("&#39;", "'") : text;
  };

  let matching = rows;
  const show = (limit) => {
    const shown = matching.slice(0, limit);
    const page = document.createDocumentFragment();
    for (const row of shown) page.append(row.element);
    body.replaceChildren(page);
    const narrowed = matching.length < rows.length ? ` that match, out of ${rows.length.toLocaleString("en")}` : "";
    status.textContent = `Showing ${shown.length.toLocaleString("en")} of ${matching.length.toLocaleString("en")}${narrowed}.`;
    more.hidden = shown.length === matching.length;
  };
  const refresh = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = filters.filter(({ select }) => select.value);
    matching = rows.filter(
      (row) =>
        chosen.every(({ column, select }) => row.cells[column] === select.value) &&
        words.every((word) => (row.text ||= searchText(row.element)).includes(word)),
    );
    show(pageSize);
  };

  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => {
    const button = make("button", { type: "button" }, header.textContent);
    header.replaceChildren(button);
    button.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.removeAttribute("aria-sort");
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * collator.compare(a.cells[column], b.cells[column]));
      refresh();
    });
  });
  body.addEventListener("toggle", (event) => unfold(event.target), true);
  tools.addEventListener("input", refresh);
  more.addEventListener("click", () => {
    const next = body.rows.length;
    show(next + 5 * pageSize);
    body.rows[next].querySelector("summary").focus();
  });
  // Paper has no "Show more".
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show(pageSize));
  show(pageSize);
})();
