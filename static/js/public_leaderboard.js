// Sorts the published leaderboard, into which it is copied. Conditions stay apart, and unranked rows last.

const headings = /** @type {HTMLTableCellElement[]} */ ([...document.querySelectorAll("thead .score")]);

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const ascending = heading.ariaSort === "descending";
  for (const each of headings) each.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";
  /** @param {HTMLTableRowElement} row */
  const place = (row) => {
    const { value } = row.cells[heading.cellIndex].dataset;
    return value === undefined ? Number.MAX_VALUE : Number(value) * (ascending ? 1 : -1);
  };
  for (const body of document.querySelectorAll("tbody")) {
    for (const kind of ["ranked", "unranked"]) {
      const rows = [...body.rows].filter((row) => row.classList.contains(kind));
      body.append(...rows.sort((one, other) => place(one) - place(other)));
    }
  }
}

for (const heading of headings) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
