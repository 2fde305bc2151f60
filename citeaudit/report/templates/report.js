const all = (selector, within = document) => [...within.querySelectorAll(selector)];

for (const link of all("a[data-svg]")) {
  link.addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  });
}

// A link to something that is folded away unfolds it.
function reveal(id) {
  const target = document.getElementById(id);
  if (!target) return;
  for (let at = target.querySelector(":scope > details.section") ?? target; at; at = at.parentElement) {
    if (at.matches("details")) at.open = true;
  }
  target.scrollIntoView();
  target.querySelector(":scope > summary")?.focus();
}
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
reveal(location.hash.slice(1));

// A cell with no figure goes last, whichever way its column is sorted.
for (const table of all("table.sortable")) {
  const headings = all("thead th", table);
  headings.forEach((heading, column) => {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(heading.firstChild.textContent.trim());
    heading.firstChild.replaceWith(button);
    button.addEventListener("click", () => {
      const sign = { ascending: -1, descending: 1 }[heading.getAttribute("aria-sort")] ?? (column ? -1 : 1);
      const key = (row) => sign * row.cells[column].dataset.sort;
      const rows = [...table.tBodies[0].rows];
      rows.sort((one, other) => isNaN(key(one)) - isNaN(key(other)) || key(one) - key(other));
      table.tBodies[0].append(...rows);
      for (const each of headings) each.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    });
  });
}

const source = document.getElementById("source");
addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link?.hash === location.hash) reveal(link.hash.slice(1));
  const key = target.closest(".n[title]")?.title;
  if (key) source.firstChild.textContent = `${source.dataset.query}'${key.replaceAll("'", "''")}'`;
  if (!target.closest("#source code")) source.hidden = !key;
});
addEventListener("keydown", ({ key }) => (source.hidden ||= key === "Escape"));

// The address names the two models, so that a comparison can be linked to.
const pair = document.getElementById("pair");
if (pair) {
  const menus = all("select", pair);
  const names = [...menus[0].options].map((option) => option.value);
  const show = () => {
    const wanted = location.hash.slice(1).split(",").filter((name) => names.includes(name));
    const chosen = [...wanted, ...names.filter((name) => !wanted.includes(name)), ...names].slice(0, 2);
    menus.forEach((menu, place) => (menu.value = chosen[place]));
    for (const cell of all("[data-model]")) {
      cell.hidden = !chosen.includes(cell.dataset.model);
      if (cell.dataset.model === chosen[1]) cell.parentElement.append(cell);
    }
    for (const heading of all(".question th")) heading.colSpan = new Set(chosen).size + 1;
    const sides = menus.map((menu) => menu.selectedOptions[0]?.dataset.side);
    document.getElementById("sides").textContent = sides.join(" ");
  };
  pair.addEventListener("change", () => location.replace(`#${menus.map((menu) => menu.value)}`));
  addEventListener("hashchange", show);
  pair.hidden = false;
  show();
}

// Paper cannot be clicked, so sections and tables are opened for printing.
let folded = [];
addEventListener("beforeprint", () => {
  folded = all("details:is(.section, .numbers):not([open])");
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
