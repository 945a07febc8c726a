// Try-a-case: the form, and the prediction and path for what is in it.

const MOST_LEAVES_LISTED = 5;
/** A branch that gets less of a case than this is not unfolded for it. */
const LEAST_PORTION_UNFOLDED = 0.15;

const fields = features.map(makeField);

function makeField(feature, index) {
  const typed = TYPED_KINDS[feature.kind];
  const control = typed
    ? withAttributes(element("input"), { placeholder: typed.hint, spellcheck: false })
    : element(
        "select",
        new Option("(missing)", ""),
        feature.categories.map((category, code) => new Option(category, code)),
      );
  withAttributes(control, { id: `field-${index}`, "aria-describedby": `problem-${index}` });
  const label = withAttributes(element("label", feature.name), { for: control.id });
  const problem = withAttributes(element("p.wrong"), { id: `problem-${index}` });
  return { feature, control, problem, row: element("div.field", label, control, problem) };
}

function readField({ feature, control, problem }) {
  const value = readEntry(feature, control.value);
  control.ariaInvalid = value === null;
  problem.textContent = value === null ? `Write ${TYPED_KINDS[feature.kind].wanted}.` : "";
  return value;
}

function tryCase() {
  const values = fields.map(readField);
  if (values.includes(null)) {
    const { feature, control } = fields[values.indexOf(null)];
    return showNoCase(element("p.wrong", `Cannot read “${control.value}” for ${feature.name}.`));
  }
  const result = predict(values);
  if (result.leaves.length) showPrediction(result);
  else showUnplaced(result.unanswered[0], values);
  markPath(result.portions);

  const main = result.leaves[0] ?? result.unanswered[0];
  const large = [...result.portions].filter(([, portion]) => portion >= LEAST_PORTION_UNFOLDED);
  const targets = large.map(([node]) => node);
  reveal(targets);
  refresh();
  frame(targets, targets.includes(main) ? main : targets.at(-1));
}

/** Mark the nodes that a case reaches, and the fields that they ask for. */
function markPath(portions) {
  view.portions = portions;
  const asked = new Set([...(portions?.keys() ?? [])].map((node) => node.feature));
  fields.forEach(({ row }, index) => row.classList.toggle("asked", asked.has(index)));
}

function showNoCase(message) {
  fill(byId("verdict"), message);
  fill(byId("reasons"));
  markPath(null);
  refresh();
}

function showInvitation() {
  const blanks = tree.hasCounts ? " Leave blank what you do not know." : "";
  const invitation = `Enter values to see their path and prediction.${blanks}`;
  showNoCase(element("p", fields.length ? invitation : "This tree tests no column."));
}

function showUnplaced(node, values) {
  const isBlank = Number.isNaN(values[node.feature]);
  const fault = isBlank ? "needs a value" : "has no branch for this value";
  const reason = "A tree made from a dict has no counts to share a case out by.";
  fill(byId("verdict"), element("p", `No prediction: the tree ${fault} of ${titleOf(node)}.`));
  fill(byId("reasons"), element("p", reason));
}

function showPrediction(result) {
  const { decision, probabilities, leaves, portions, unanswered } = result;
  const caption = element("p.caption", `Predicted ${tree.target}`);
  fill(byId("verdict"), caption, element("h2", colouredName(labelOf(result))));
  const unknown = [...new Set(unanswered.map(titleOf))];
  const names = unknown.slice(0, 4).join(", ") + (unknown.length > 4 ? " and others" : "");
  const listed = leaves.slice(0, MOST_LEAVES_LISTED).filter((leaf) => leaf.parent);
  const nUnlisted = leaves.length - MOST_LEAVES_LISTED;
  const isShared = leaves.length > 1;
  const heading = isShared ? `Shared among ${wholeNumber(leaves.length)} leaves` : "Why";
  fill(
    byId("reasons"),
    probabilities && decisionNote(decision, probabilities),
    tree.hasCounts &&
      probabilities && [element("h3", "Probabilities"), probabilityTable(probabilities)],
    listed.length && element("h3", heading),
    names && element("p", `No usable value for ${names}. ${tree.missingNote}`),
    listed.flatMap((leaf) => [leafLink(leaf, isShared && portions.get(leaf)), ruleList(leaf)]),
    nUnlisted > 0 && element("p", `And ${wholeNumber(nUnlisted)} with a smaller share.`),
  );
}

function leafLink(leaf, portion) {
  const link = element(
    "button.leaf-link",
    portion && [element("b", percent(portion)), " → "],
    colouredName(labelOf(leaf)),
    noteOf(leaf) && ` (${[leaf.rate, noteOf(leaf)].filter(Boolean).join(" · ")})`,
  );
  link.addEventListener("click", () => goTo(leaf));
  return withAttributes(link, { title: "Show this leaf in the tree" });
}

function enterCase(entries) {
  fields.forEach(({ control }, index) => (control.value = entries[index]));
  showTab("trial-tab");
  tryCase();
}

function wireTrial() {
  // Nodes are in breadth-first order, so the columns that are asked first come first.
  const order = new Set(nodes.filter((node) => !node.isLeaf).map((node) => node.feature));
  fill(byId("fields"), [...order].map((index) => fields[index].row));
  const form = byId("trial");
  form.addEventListener("input", tryCase);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    tryCase();
  });
  form.addEventListener("reset", () => {
    for (const field of fields) {
      field.control.value = "";
      readField(field);
    }
    reveal([]);
    showInvitation();
    frame(layout.shown, root);
  });
  showInvitation();
}
