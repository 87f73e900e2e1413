// Which numbers in a text are quantities, free to tick, and which may be identity. In doubt a number is identity.
const ID_WORDS = "#|№|\\b(?:id|no|nr|num|number|order|invoice|ticket|ref|reference|case|issue|row|page|step|room|seat|version|v)";
const COUNT_WORDS =
  "count|counter|total|score|qty|quantity|stock|price|cart|basket|bag|inbox|unread|like|vote|upvote|clicked|is|" +
  "likes|votes|clicks|points|comments|replies|messages|notifications|alerts|items|results|stars|views|followers";

export const ID_LIKE = new RegExp(`(?:${ID_WORDS})\\b|#`, "i");

const WHOLE = String.raw`\d+(?:,\d{3})*\+?(?![\w/:-]|[.,]\d)`;
const NOT_AN_ID = String.raw`(?<![\w.,/-]|(?:${ID_WORDS})[.:]?\s*|[$€£¥₹]\s?)`;

const BRACKETED = /\s*[([]\d+\+?[)\]]/g;
const COUNTED =
  "item|time|result|comment|message|like|vote|point|second|minute|hour|day|file|notification|alert|view|star|follower|" +
  "review|rating|answer|click|share|task|product|update|error|warning|member|user|photo|post|change|filter";
const COUNTED_NOUN = new RegExp(
  `${NOT_AN_ID}${WHOLE}\\s(?:(?:${COUNTED})s?|repl(?:y|ies)|new|unread|more|left|selected|in stock)\\b`,
  "giu",
);
/** Beside a record's name any plural is a count. In a name or a label it may be "2023 taxes" or "100 credits". */
const ANY_PLURAL = new RegExp(`${NOT_AN_ID}${WHOLE}\\s\\p{Ll}+s\\b`, "gu");
const AFTER_COUNT_WORD = new RegExp(`(?<=\\b(?:${COUNT_WORDS}):?\\s?)${WHOLE}`, "gi");
const AFTER_COLON = new RegExp(`(?<=\\p{L}:\\s?)${NOT_AN_ID}${WHOLE}`, "giu");
const AGO = /\b(?:\d+\s?|an? )\p{L}+ ago\b|\bjust now\b/giu;
const AMOUNT = /[-+−]?(?:[$€£¥₹]\s?\d[\d.,]*[kmb]?|\d[\d.,]*\s?(?:[%$€£¥₹]|(?:usd|eur|gbp|kr|[kmg]b|ms)\b))/gi;
const TWO_DECIMALS = new RegExp(String.raw`[-+−]?${NOT_AN_ID}\d+(?:[,.]\d{3})*[.,]\d\d(?![\w.])`, "gi");
const ANY_DECIMAL = new RegExp(String.raw`[-+−]?${NOT_AN_ID}\d+(?:,\d{3})*[.,]\d+(?![\w.])`, "gi");
const CLOCK = /\b\d?\d:\d\d(?::\d\d)?\b|\b\d+\s?s\b|(?<![\d/])\d+\s?\/\s?\d+(?![\d/])/g;

/** A label with its counters blanked, so that "Cart", "Cart (1)" and "Cart (2)" agree. */
export function withoutCounters(label: string): string {
  if (!/\d/.test(label)) return label;
  const blanked = label
    .replace(BRACKETED, "")
    .replace(COUNTED_NOUN, blankCount)
    .replace(AFTER_COUNT_WORD, "~")
    .replace(AFTER_COLON, "~");
  return /\p{L}/u.test(blanked) ? blanked : label;
}

const blankCount = (phrase: string): string => phrase.replace(/^\S+/, "~").replace(/s$/, "");

/** A piece of a record's text with its quantities blanked. The leading piece is the record's name, and keeps more. */
export function withoutQuantities(text: string, leading: boolean): string {
  if (!/\d|ago|now/.test(text)) return text;
  const blanked = withoutCounters(text.replace(AGO, "~").replace(AMOUNT, "~").replace(TWO_DECIMALS, "~"));
  if (leading) return blanked;
  return /^[-+−(]?\d{1,3}\)?$/.test(blanked)
    ? "~"
    : blanked.replace(ANY_PLURAL, blankCount).replace(ANY_DECIMAL, "~").replace(CLOCK, "~");
}
