// Colours as numbers, to tell whether a person could tell two of them apart.

/** Red, green and blue from 0 to 255, and alpha from 0 to 1. */
export type Colour = readonly [number, number, number, number];

const MAX_KNOWN = 1000;
const known = new Map<string, Colour>();
let pen: OffscreenCanvasRenderingContext2D | undefined;

/** A computed colour stays in the space that it was written in, such as oklch. Painting it converts it. */
function painted(css: string): Colour {
  pen ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }) as OffscreenCanvasRenderingContext2D;
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = pen.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

export function colourOf(css: string): Colour {
  let colour = known.get(css);
  if (colour) return colour;
  const [red = 0, green = 0, blue = 0, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
  colour = css.startsWith("rgb") ? [red, green, blue, alpha] : painted(css);
  if (known.size >= MAX_KNOWN) known.clear();
  known.set(css, colour);
  return colour;
}

/** What shows where one colour is painted over an opaque one. */
export function over(top: Colour, beneath: Colour): Colour {
  const alpha = top[3];
  if (alpha === 0 || alpha === 1) return alpha === 0 ? beneath : top;
  const mixed = (index: 0 | 1 | 2): number => top[index] * alpha + beneath[index] * (1 - alpha);
  return [mixed(0), mixed(1), mixed(2), 1];
}

/** The most by which any channel differs, from 0 to 255. */
export const distance = (a: Colour, b: Colour): number =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));

/** How far from grey it is, from 0 to 255. */
export const chroma = ([red, green, blue]: Colour): number => Math.max(red, green, blue) - Math.min(red, green, blue);
