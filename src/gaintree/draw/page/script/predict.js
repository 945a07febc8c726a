// Sending one case down the tree, step for step as model/predict.py does.

/** The child that a value leads to, or undefined if it is missing or has no branch. */
function childFor(node, value) {
  if (Number.isNaN(value)) return undefined;
  if (node.threshold) return node.children[Number(value > readNumber(node.threshold))];
  return node.children.find((child) => !child.codes || child.codes.includes(value));
}

/** The portion of the case that reaches each node, and the tests that could not place it. */
function follow(values) {
  const portions = new Map([[root, 1]]);
  const unanswered = [];
  for (const [node, portion] of portions) {
    if (node.isLeaf) continue;
    const child = childFor(node, values[node.feature]);
    if (child) {
      portions.set(child, portion);
      continue;
    }
    unanswered.push(node);
    for (const branch of node.children) {
      if (branch.share > 0) portions.set(branch, portion * branch.share);
    }
  }
  return { portions, unanswered };
}

function mix(leaves, portions, output) {
  const mixed = classes.map(() => 0);
  for (const leaf of leaves) {
    const portion = portions.get(leaf);
    tree.outputs[leaf[output]].forEach((value, label) => (mixed[label] += portion * value));
  }
  return mixed;
}

function decide(merits) {
  const highest = merits.reduce((a, b) => Math.max(a, b));
  return merits.findIndex((merit) => merit >= highest - tree.epsilon);
}

/** `leaves` is empty when a tree without counts cannot place the case. */
function predict(values) {
  const { portions, unanswered } = follow(values);
  const leaves = [...portions.keys()].filter((node) => node.isLeaf);
  // A tree of a quantity never shares a case among branches.
  if (tree.isQuantity) return { portions, unanswered, leaves, label: leaves[0].label };
  const probabilities = mix(leaves, portions, "probabilities");
  const decision = decide(mix(leaves, portions, "merits"));
  leaves.sort((a, b) => portions.get(b) - portions.get(a));
  return { portions, unanswered, leaves, probabilities, decision };
}
