/** Made on first use, since that takes milliseconds and every page loads this. */
let segmenter: Intl.Segmenter | undefined;
const WORD = /[\p{L}\p{N}]/u;

/**
 * Where words begin and end, by Unicode's rules, so "12.50" is one. The marks in codes and addresses join too: "INV-1" is no
 * word of "INV-1-B", nor "ann" of "ann@example.com". A number keeps its sign.
 */
function boundariesOf(text: string): Set<number> {
  const joins = (at: number): boolean =>
    /[-‐‑./@+]/.test(text[at] ?? "") && WORD.test(text[at - 1] ?? "") && WORD.test(text[at + 1] ?? "");
  const followsSign = (at: number): boolean => /[-−]/.test(text[at - 1] ?? "") && /[\p{Nd}\p{Sc}]/u.test(text[at] ?? "");
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  const starts = Array.from(segmenter.segment(text), ({ index }) => index);
  return new Set([...starts.filter((at) => !joins(at) && !joins(at - 1) && !followsSign(at)), text.length]);
}

export function hasWholeWords(text: string, words: string): boolean {
  if (!words || !text.includes(words)) return false;
  const boundaries = boundariesOf(text);
  return [...boundaries].some((at) => text.startsWith(words, at) && boundaries.has(at + words.length));
}
