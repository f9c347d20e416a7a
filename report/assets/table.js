"use strict";
// Adds search, filters and sorting to the table of deletions, which is whole without them.
(() => {
  const table = document.getElementById("deletion-table");
  if (!table) return;

  const pageSize = 100;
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
  const facets = [
    { name: "Type", valueOf: (row) => row.element.querySelector("small").textContent },
    { name: "In Terraform", valueOf: (row) => row.element.dataset.state ?? "" },
    ...[2, 3, 4, 5, 6].map((column) => ({ name: headers[column].textContent, valueOf: (row) => row.cells[column] })),
  ];
  const filters = facets
    .map((facet) => ({ ...facet, values: [...new Set(rows.map(facet.valueOf))].sort() }))
    .filter(({ values }) => values.length > 1)
    .map(({ name, valueOf, values }) => {
      const options = values.filter(Boolean).map((value) => new Option(value, value));
      return { valueOf, select: make("select", { name }, new Option("All", ""), ...options) };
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
  // Labels and commands are left out, since every row has the same words in them.
  const searchText = ({ element, cells }) => {
    const waiting = element.querySelector("noscript")?.textContent;
    const facts = waiting
      ? [...waiting.matchAll(/<dd>(.*?)<\/dd>/g)].map(([, markup]) => withoutMarkup(markup))
      : [...element.querySelectorAll("dd")].map((fact) => fact.textContent);
    return [...cells, ...facts].join("|");
  };
  const entities = { "&#34;": '"', "&#39;": "'", "&lt;": "<", "&gt;": ">", "&amp;": "&" };
  const withoutMarkup = (markup) => markup.replace(/<[^>]*>/g, "").replace(/&#?\w+;/g, (entity) => entities[entity]);
  // Words must stand together and in order, and "in state" must not find "not in state".
  const phrase = (text) => {
    const words = text.trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return new RegExp((words.length > 1 ? "(?<!not )" : "") + words.join("[ -]+"), "i");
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
    const wanted = search.value.trim() && phrase(search.value);
    const chosen = filters.filter(({ select }) => select.value);
    matching = rows.filter(
      (row) =>
        chosen.every(({ valueOf, select }) => valueOf(row) === select.value) &&
        (!wanted || wanted.test((row.text ||= searchText(row)))),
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
  // A name's link may lead to a row that a filter or the paging has taken off the page.
  const reveal = (hash) => {
    const row = hash && rows.find(({ element }) => "#" + element.id === hash);
    if (!row) return;
    if (!matching.includes(row)) {
      for (const control of tools.querySelectorAll("input, select")) control.value = "";
      refresh();
    }
    if (!row.element.isConnected) show(matching.indexOf(row) + pageSize);
    row.element.querySelector("details").open = true;
    row.element.tabIndex = -1;
    row.element.scrollIntoView();
    row.element.focus({ preventScroll: true });
  };
  document.addEventListener("click", (event) => reveal(event.target.closest("a.row")?.hash));
  addEventListener("hashchange", () => reveal(location.hash));
  // Paper has no "Show more".
  addEventListener("beforeprint", () => show(Infinity));
  addEventListener("afterprint", () => show(pageSize));
  show(pageSize);
  reveal(location.hash);
})();
