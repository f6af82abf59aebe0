"use strict";
document.documentElement.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const PAGE = 200;
  const [search, status, chosen, count, more] = ["search", "status", "chosen", "count", "more"].map((id) =>
    document.getElementById(id));
  const rows = Array.from(document.querySelectorAll("#tests tbody tr"), (element) => ({
    element,
    text: element.textContent.toLowerCase(),
    status: element.firstChild.textContent.trim(),
  }));
  let change, shown = [];

  function show(most) {
    const words = search.value.toLowerCase().split(/\s+/);
    const hasStatus = (row) => status.value === "ran" ? row.status !== "skipped" : row.status === status.value;
    const matches = rows.filter((row) =>
      (!status.value || hasStatus(row)) && (!change || row.element.dataset.change === change) &&
      words.every((word) => row.text.includes(word)));
    for (const row of shown) row.element.className = "";
    shown = matches.slice(0, most);
    for (const row of shown) row.element.className = "shown";
    count.value = `${matches.length} of ${rows.length} rows`;
    more.hidden = shown.length === matches.length;
  }

  function choose(link) {
    change = link?.dataset.change;
    chosen.textContent = link?.firstChild.textContent;
    chosen.hidden = !link;
    if (link) search.value = status.value = "";
    show(PAGE);
  }

  for (const link of document.querySelectorAll("a.change")) link.onclick = () => choose(link);
  chosen.onclick = () => choose(undefined);
  search.oninput = status.onchange = () => show(PAGE);
  more.onclick = () => show(shown.length * 2);
  show(PAGE);
});
