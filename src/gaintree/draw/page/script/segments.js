// The list of segments: a line for each leaf that has rows, which selects it and is marked with it.

const PAGE_LENGTH = 50;

const segments = { leaves: [], column: 0, isDescending: false, first: 0 };

/** A leaf's [value to sort by, text] under each heading. */
function cellsOf(leaf) {
  return [[leaf.id, String(leaf.id)], ...leaf.segment];
}

function sortSegments(column) {
  segments.isDescending = column === segments.column ? !segments.isDescending : column > 0;
  const sign = segments.isDescending ? -1 : 1;
  const key = (leaf) => cellsOf(leaf)[column][0];
  segments.leaves.sort((a, b) => sign * (key(a) - key(b)) || a.id - b.id);
  segments.column = column;
  for (const [at, heading] of [...byId("segment-headings").children].entries()) {
    heading.ariaSort = at !== column ? null : segments.isDescending ? "descending" : "ascending";
  }
  listSegments(0);
}

function listSegments(first, length = PAGE_LENGTH) {
  const { leaves } = segments;
  const listed = leaves.slice(first, first + length);
  segments.first = first;
  fill(byId("segments"), byId("segments").tHead, listed.map(segmentLines));
  const [from, to, total] = [first + 1, first + listed.length, leaves.length].map(wholeNumber);
  byId("segment-range").textContent = `${from} to ${to} of ${total}`;
  byId("segment-pages").hidden = listed.length === leaves.length;
  byId("earlier").disabled = first === 0;
  byId("later").disabled = first + length >= leaves.length;
  byId("segments-panel").scrollTop = 0;
}

function segmentLines(leaf) {
  const [id, ...figures] = cellsOf(leaf).map(([, text]) => text);
  const link = withAttributes(element("button", swatch(colourOf(leaf)), id), {
    "aria-label": `Show node ${id} in the tree`,
  });
  const outcome = element("b", titleOf(leaf));
  const rule = element("td.segment-rule", ruleOf(leaf).join(" and "), " →\u00a0", outcome);
  const lines = element(
    "tbody",
    element("tr", element("td", link), figures.map((text) => element("td", text))),
    element("tr", withAttributes(rule, { colspan: figures.length + 1 })),
  );
  lines.addEventListener("click", () => goTo(leaf));
  lines.ariaCurrent = isUnderSelection(leaf);
  return lines;
}

function isUnderSelection(leaf) {
  return pathTo(leaf).includes(view.selected);
}

/** Mark the segments at or under the selected node, and bring the first into sight. */
function markSegments() {
  if (byId("segments-panel").hidden) return;
  const { leaves } = segments;
  const first = Math.max(leaves.findIndex(isUnderSelection), 0);
  const start = first - (first % PAGE_LENGTH);
  if (start !== segments.first) listSegments(start);
  const { tBodies } = byId("segments");
  for (const [at, lines] of [...tBodies].entries()) {
    lines.ariaCurrent = isUnderSelection(leaves[start + at]);
  }
  tBodies[first - start].scrollIntoView({ block: "nearest" });
}

function wireSegments() {
  segments.leaves = nodes.filter((node) => node.segment);
  const headings = ["Node", ...tree.segmentHeadings].map((name, column) => {
    const button = element("button", name);
    button.addEventListener("click", () => sortSegments(column));
    return withAttributes(element("th", button), { scope: "col" });
  });
  fill(byId("segment-headings"), headings);
  sortSegments(1);
  byId("earlier").addEventListener("click", () => listSegments(segments.first - PAGE_LENGTH));
  byId("later").addEventListener("click", () => listSegments(segments.first + PAGE_LENGTH));
  window.addEventListener("beforeprint", () => listSegments(0, Infinity));
  window.addEventListener("afterprint", () => listSegments(0));
}
