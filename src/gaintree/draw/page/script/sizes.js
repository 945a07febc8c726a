// How much room a node needs, in pixels at full size. Long words wrap, and nothing is cut.

const LINE_HEIGHT = 15;
/** From a card to the trunk that its branches leave, and from the trunk to their words. */
const STEM = 22;
const BEND = 10;

/** A phone is short of width, and any other window of height. */
const IS_NARROW = matchMedia("(0 < width <= 560px)").matches;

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

const titleWidth = textMeasurer("600 13px");
const answerWidth = textMeasurer("13px");
const noteWidth = textMeasurer("12px");

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** Break a text into lines of about the `usual` width, or wider if they would be many. */
function wrap(text, widthOf, usual) {
  const most = clamp(widthOf(text) / 2.6, usual, 320);
  const breakLong = (at) => (part) => (widthOf(part.trimEnd()) > most ? at(part) : part);
  // A line ends between categories if it can, or else between words, or else anywhere.
  const words = text
    .split(/(?<=, )|(?<= )(?=or )/)
    .flatMap(breakLong((phrase) => phrase.split(/(?<=[^=≠≤>] |[_/]|\p{L}-)/u)))
    .flatMap(breakLong((word) => [...word]));
  const lines = [""];
  for (const word of words) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trimEnd()) > most) lines.push("");
    lines[lines.length - 1] += word;
  }
  const width = Math.max(...lines.map((line) => widthOf(line.trimEnd())));
  return { lines, width, height: lines.length * LINE_HEIGHT };
}

/** Measured on first use, as most of a large tree is never unfolded. */
function sizeOf(node) {
  return (node.size ??= node.isLeaf ? leafSize(node) : testSize(node));
}

/** A leaf is one line, after its answer, so that many fit the window's height. */
function leafSize(node) {
  const title = wrap(titleOf(node), titleWidth, 200);
  const answer = wrap(node.answer ?? "", answerWidth, 190);
  const rate = node.rate ? titleWidth(`${node.rate}→ `) + 7 : 0;
  const width = rate + title.width + noteWidth(noteOf(node)) + 25;
  const height = title.height + (node.rate ? 8 : 11);
  return { title, answer, width, height, lift: edgeWidth(node) / 2 + 1, toggle: 0 };
}

/** A test is under its answer, so that many levels fit the window's width. */
function testSize(node) {
  const title = wrap(titleOf(node), titleWidth, 130);
  const width = Math.max(title.width, noteWidth(noteOf(node)), 36) + 20;
  const answer = wrap(node.answer ?? "", answerWidth, Math.max(width, IS_NARROW ? 120 : 190));
  const height = title.height + (tree.hasCounts ? LINE_HEIGHT : 0) + (node.rate ? 6 : 10);
  const toggle = noteWidth(foldedText(node)) + 12;
  return { title, answer, width, height, lift: height / 2 + 1, toggle };
}

function foldedText(node) {
  return IS_NARROW ? `+${node.leaves.split(" ")[0]}` : `+ ${node.leaves}`;
}

function edgeWidth(node) {
  return tree.hasCounts ? 1.25 + 10 * (node.weight ?? 0) : 2;
}
