// Judges a snapshot by the screen alone: a text node is visible if making it transparent changes the screenshot.
// It shares no code with the page script. It covers the top document and its open shadow roots.

const MAX_VIEWS = 8;

/** Runs in the page, and leaves `window.oracle` there. A highlight recolours text and leaves the DOM and the layout alone. */
function install() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`::highlight(oracle) { color: transparent; text-shadow: none } * { caret-color: transparent !important }`);
  const texts = [];
  const roots = [document];
  for (const root of roots) {
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    for (const walker = document.createTreeWalker(root); walker.nextNode(); ) {
      const node = walker.currentNode;
      if (node.shadowRoot) roots.push(node.shadowRoot);
      const isText = node.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}]/u.test(node.data);
      // A field's text is its value, and cannot be highlighted.
      if (!isText || node.parentElement?.closest("head, script, style, noscript, textarea, select")) continue;
      const range = new Range();
      range.selectNodeContents(node);
      texts.push({ node, range, text: node.data, isVisible: range.getClientRects().length > 0 ? undefined : false });
    }
  }
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  function scrollersOf(node) {
    const found = [];
    for (let box = node.parentNode; box; box = box.parentNode ?? box.host)
      if (box instanceof Element && /auto|scroll/.test(getComputedStyle(box).overflow)) found.push(box);
    return found;
  }
  function isInView({ node, range }) {
    const [first = new DOMRect()] = range.getClientRects();
    const start = new DOMRect(first.x + 2, first.y + first.height / 2, 1, 1);
    const openings = [new DOMRect(0, 0, innerWidth, innerHeight), ...scrollersOf(node).map((box) => box.getBoundingClientRect())];
    return openings.every((opening) => overlap(start, opening));
  }
  /** As a person can: a box that hides its overflow stays as it is. */
  function scrollTo({ node, range }) {
    for (const box of [...scrollersOf(node), window]) {
      const [to, from] = [
        range.getBoundingClientRect(),
        box.getBoundingClientRect?.() ?? new DOMRect(0, 0, innerWidth, innerHeight),
      ];
      const left = to.left < from.left || to.left > from.right - 9 ? to.left - from.left - 9 : 0;
      box.scrollBy({ left, top: to.top - from.top - from.height / 4, behavior: "instant" });
    }
  }
  async function pixelsOf(base64) {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (mark) => mark.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(image, 0, 0);
    return ({ x, y, width, height }) => pen.getImageData(x, y, Math.max(1, width), Math.max(1, height)).data;
  }
  const open = () => texts.filter(({ node, isVisible }) => isVisible === undefined && node.isConnected);
  let batches = [];
  let before;
  let fades = [];
  window.oracle = {
    /** Brings some open texts into view, and sorts them into batches whose boxes do not overlap. Returns how many. */
    nextView() {
      for (const each of open().some(isInView) ? [] : open()) {
        scrollTo(each);
        if (isInView(each)) break;
        each.isVisible = false;
      }
      batches = [];
      for (const each of open().filter(isInView)) {
        each.boxes = [...each.range.getClientRects()];
        const isClear = (batch) => !batch.some(({ boxes }) => boxes.some((a) => each.boxes.some((b) => overlap(a, b))));
        (batches.find(isClear) ?? batches[batches.push([]) - 1]).push(each);
      }
      return batches.length;
    },
    async keep(picture) {
      before = await pixelsOf(picture);
    },
    hide(index) {
      // A highlight does not change the fill of a drawing's text.
      const drawn = batches[index].map(({ node }) => node.parentElement).filter((holder) => holder instanceof SVGElement);
      fades = drawn.map((holder) => holder.animate({ fillOpacity: [0, 0] }, { fill: "forwards" }));
      CSS.highlights.set("oracle", new Highlight(...batches[index].map(({ range }) => range)));
    },
    async compare(index, picture) {
      CSS.highlights.delete("oracle");
      for (const fade of fades) fade.cancel();
      const after = await pixelsOf(picture);
      const differs = (box) => {
        const [a, b] = [before(box), after(box)];
        return a.some((value, at) => Math.abs(value - b[at]) > 8);
      };
      for (const each of batches[index]) each.isVisible = each.boxes.some(differs);
    },
    // A text that was redrawn between its two pictures, as a clock's is, looks the same in both.
    verdicts: () =>
      texts.map(({ node, text, isVisible }) => ({ text, isVisible: isVisible || node.isConnected ? isVisible : undefined })),
  };
}

const wordsOf = (text) => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ")} `;
const lettersOf = (text) => wordsOf(text).replaceAll(" ", "");
/** Unseen text may still name a control or a region. */
const NAMES_SOMETHING = /^ *(\[\d+\] |(?!heading)[a-z]+( "|$))/;

/**
 * `page` is a driver from the fixture. `lost` are the visible texts that the snapshot lacks or marks as unseen, and `leaked`
 * the others that it gives as seen. `unjudged` counts those that were redrawn, or lay beyond the views that were taken.
 */
export async function judgeSnapshot(page) {
  const snapshot = await page.text();
  const ask = (name, ...args) => page.eval("(name, args) => oracle[name](...args)", { args: [name, args] });
  const picture = async () => (await page.call("page.screenshot")).data;
  await page.run(`(${install})()`);
  for (let view = 0; view < MAX_VIEWS; view++) {
    const batches = await ask("nextView");
    if (batches === 0) break;
    await ask("keep", await picture());
    for (let index = 0; index < batches; index++) {
      await ask("hide", index);
      await ask("compare", index, await picture());
    }
  }
  const verdicts = await ask("verdicts");
  const textsThat = (test) => verdicts.filter(({ isVisible }) => test(isVisible)).map(({ text }) => text.trim());
  const [visible, invisible] = [textsThat((is) => is === true), textsThat((is) => is === false)];
  const seenLines = snapshot
    .replaceAll("\\n", " ")
    .split("\n")
    .filter((line) => !/ unseen( focused)?$/.test(line));
  const [said, saidAsText] = [
    lettersOf(seenLines.join()),
    wordsOf(seenLines.filter((line) => !NAMES_SOMETHING.test(line)).join()),
  ];
  const tooltips = await page.eval("[...document.querySelectorAll('[title]')].map(({ title }) => title)");
  const mayShow = lettersOf([...textsThat((is) => is !== false), ...tooltips].join());
  return {
    visible: visible.length,
    invisible: invisible.length,
    unjudged: verdicts.length - visible.length - invisible.length,
    lost: visible.filter((text) => !said.includes(lettersOf(text))),
    leaked: invisible.filter((text) => saidAsText.includes(wordsOf(text)) && !mayShow.includes(lettersOf(text))),
  };
}
