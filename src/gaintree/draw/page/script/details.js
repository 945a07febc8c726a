// The selected node's rule and counts.

function showDetails(node) {
  const tests = node.parent ? "This node tests" : "The tree first tests";
  const hasClasses = node.isLeaf && !tree.isQuantity;
  fill(
    byId("details"),
    element("p.caption", node.isLeaf ? "This leaf predicts" : tests),
    element("h2", node.isLeaf ? colouredName(labelOf(node)) : titleOf(node)),
    hasClasses && decisionNote(node.decision, tree.outputs[node.probabilities]),
    node.parent && [element("h3", "Rule"), ruleList(node)],
    countsOf(node),
    hasClasses && tree.isSmoothed && smoothedOf(node),
    element("p", `Node ${node.id}`),
    !node.parent && tree.summary.slice(1).map((line) => element("p", line)),
  );
}

function countsOf(node) {
  if (!tree.hasCounts) return element("p", "This tree was made from a dict, so it has no counts.");
  if (isEmpty(node)) return element("p", "With no training rows, it predicts as its parent.");
  const table = node.figures ? figureTable(node.figures) : classTable(node.tally);
  if (!node.parent) return [element("h3", `${node.rows} in training`), table];
  const lift = node.lift && element("p", `The rate is ${node.lift} times the overall one.`);
  return [element("h3", `${node.rows} in training, ${node.rowShare} of all`), table, lift];
}

function smoothedOf(leaf) {
  const table = probabilityTable(tree.outputs[leaf.probabilities]);
  return [element("h3", "Predicted probabilities, smoothed"), table];
}
