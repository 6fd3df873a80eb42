// Places the lines and words of an induced tree and its gold tree, in pixels. A tree is nested arrays of words.

const LEVEL = 22;
const WORD_GAP = 14;
const TREE_GAP = 60;
const PADDING = 40;

// The gold tree stands beside the induced one if there is room, and otherwise below it.
function treeRows({ induced_tree, gold_tree, is_right_to_left }, font, room) {
  const context = document.createElement("canvas").getContext("2d");
  context.font = `15px ${font}`;
  const widthOf = (word) => context.measureText(word).width + WORD_GAP;
  const induced = placeTree("Induced", JSON.parse(induced_tree), is_right_to_left, widthOf);
  const gold = placeTree("Gold", JSON.parse(gold_tree), is_right_to_left, widthOf);

  const baseline = Math.max(induced.height, gold.height) + LEVEL;
  if (induced.width + TREE_GAP + gold.width <= room - PADDING) {
    return [...moved(induced, 0, 0, baseline), ...moved(gold, induced.width + TREE_GAP, 0, baseline)];
  }
  const goldTop = induced.height + LEVEL + TREE_GAP;
  return [...moved(induced, 0, 0, induced.height + LEVEL), ...moved(gold, 0, goldTop, goldTop + gold.height + LEVEL)];
}

// Words stand on y = 0, and each phrase is one level above its highest child.
function placeTree(series, tree, isRightToLeft, widthOf) {
  const rows = [];
  let width = 0;
  const line = (x, y, x2, y2) => rows.push({ part: "line", series, x, y, x2, y2 });

  function place(node) {
    if (typeof node === "string") {
      const x = width + widthOf(node) / 2;
      width += widthOf(node);
      rows.push({ part: "word", text: node, x, y: 5 });
      return { x, y: 0 };
    }
    const children = (isRightToLeft ? [...node].reverse() : node).map(place);
    const y = Math.min(...children.map((child) => child.y)) - LEVEL;
    const [left, right] = [children[0].x, children.at(-1).x];
    for (const child of children) line(child.x, child.y, child.x, y);
    line(left, y, right, y);
    return { x: (left + right) / 2, y };
  }

  const height = -place(tree).y;
  return { series, rows, width, height };
}

function moved({ series, rows }, left, top, baseline) {
  return [
    { part: "name", text: `${series} tree`, x: left, y: top },
    ...rows.map((row) => ({ ...row, x: row.x + left, y: row.y + baseline, x2: row.x2 + left, y2: row.y2 + baseline })),
  ];
}
