// A page that repeats a sum writes it in its own way: 1250.5 was typed, and its dialog asks about 1,250.50.

/** Only with one or two decimals is it plain which mark is the decimal one: "1,250" may be two numbers. */
function amountOf(number: string): string {
  const [, whole, decimals] = /^(\d+|\d{1,3}(?:[.,'\u00a0\u202f]\d{3})+)[.,](\d\d?)$/.exec(number) ?? [];
  return whole ? `${whole.replace(/\D/g, "")}.${decimals}`.replace(/\.?0*$/, "") : number;
}

/** The page's text, with each number that has the value of a typed text written as that was. */
export const asTyped = (text: string, typed: string[]): string =>
  text.replace(/\d+(?:[.,'\u00a0\u202f]\d+)*/g, (number) => typed.find((each) => amountOf(each) === amountOf(number)) ?? number);
