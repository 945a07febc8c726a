// The selected node's rule and counts.

function showDetails(node) {
  const tests = node.parent ? "This node tests" : "The tree first tests";
  fill(
    byId("details"),
    element("p.caption", node.isLeaf ? "This leaf predicts" : tests),
    element("h2", node.isLeaf ? classLabel(node.decision) : titleOf(node)),
    node.isLeaf && decisionNote(node.decision, tree.outputs[node.probabilities]),
    node.parent && [element("h3", "Rule"), ruleList(node)],
    countsOf(node),
    node.isLeaf && tree.isSmoothed && smoothedOf(node),
    !node.parent && tree.summary.slice(1).map((line) => element("p", line)),
  );
}

function countsOf(node) {
  if (!tree.hasCounts) return element("p", "This tree was made from a dict, so it has no counts.");
  if (isEmpty(node)) return element("p", "With no training rows, it predicts as its parent.");
  return [element("h3", `${node.rows} in training`), classTable(node.tally)];
}

function smoothedOf(leaf) {
  const table = probabilityTable(tree.outputs[leaf.probabilities]);
  return [element("h3", "Predicted probabilities, smoothed"), table];
}
