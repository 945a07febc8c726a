// How much room a node needs, in pixels at full size.

const CARD_HEIGHT = 44;
const ROW_HEIGHT = 55;
/** From a card to the trunk that its branches leave, and from the trunk to their words. */
const STEM = 28;
const BEND = 14;

const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const ruler = document.createElement("canvas").getContext("2d");

function textMeasurer(font) {
  const widths = new Map();
  return (text) => {
    if (!widths.has(text)) {
      ruler.font = `${font} ${FONT_FAMILY}`;
      widths.set(text, Math.ceil(ruler.measureText(text).width));
    }
    return widths.get(text);
  };
}

const titleWidth = textMeasurer("600 14px");
const answerWidth = textMeasurer("13px");
const noteWidth = textMeasurer("12px");

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** Measured on first use, as most of a large tree is never unfolded. */
function sizeOf(node) {
  return (node.size ??= {
    card: clamp(Math.max(titleWidth(titleOf(node)), noteWidth(noteOf(node))) + 26, 72, 230),
    answer: node.parent ? clamp(answerWidth(node.answer) + 2, 24, 170) : 0,
    toggle: node.isLeaf ? 0 : noteWidth(foldedText(node)) + 12,
  });
}

function foldedText(node) {
  return `+ ${node.leaves}`;
}

function edgeWidth(node) {
  return tree.hasCounts ? 1.25 + 13 * (node.weight ?? 0) : 2;
}
