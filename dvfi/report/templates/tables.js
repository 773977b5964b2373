const collator = new Intl.Collator(undefined, { numeric: true });

function sortKey(cell, numeric) {
  const text = cell.dataset.value ?? cell.textContent;
  if (!numeric) return text;
  return parseFloat(text.replaceAll(",", "").replaceAll("\u2212", "-").replace(/\u221e|inf/, "Infinity"));
}

function sortBy(table, heading) {
  const numeric = heading.classList.contains("num");
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !numeric;
  const sign = ascending ? 1 : -1;
  const keyed = [...table.tBodies[0].rows].map((row) => [sortKey(row.cells[heading.cellIndex], numeric), row]);
  // Missing numbers come last, either way.
  keyed.sort(([a], [b]) => (numeric ? isNaN(a) - isNaN(b) || sign * ((a > b) - (a < b)) : sign * collator.compare(a, b)));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";
  table.tBodies[0].replaceChildren();
  for (const [, row] of keyed) table.tBodies[0].append(row);
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of table.tHead.lastElementChild.cells) {
    heading.tabIndex = 0;
    heading.onclick = () => sortBy(table, heading);
    heading.onkeydown = (event) => event.key === "Enter" && sortBy(table, heading);
  }
}

for (const box of document.querySelectorAll("input[data-filters]")) {
  box.oninput = () => {
    const wanted = box.value.toLowerCase();
    for (const row of document.getElementById(box.dataset.filters).tBodies[0].rows) {
      row.hidden = !row.textContent.toLowerCase().includes(wanted);
    }
  };
}

// In a sandboxed frame, following a link to a fragment would try to load the page again.
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault();
    document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
  };
}

const ranked = document.querySelectorAll("[data-feature]");
for (const entry of ranked) {
  const mark = (on) => ranked.forEach((other) => other.classList.toggle("same", on && other.dataset.feature === entry.dataset.feature));
  entry.onmouseenter = () => mark(true);
  entry.onmouseleave = () => mark(false);
}
