// What a ref remembers. It is plain data, with no DOM in it, so that the rules can be tested alone.

export interface Piece {
  text: string;
  /** A `key` is the application's own mark for a record, such as data-id. A `value` is what a field held before any edit, or an output. */
  kind: "text" | "heading" | "control" | "value" | "address" | "key";
  /** It stands below a field, where a form puts its messages. */
  belowField?: true;
}

/** The ways in which an ancestor says what an element is about. docs/identity.md has an example of each. */
export type RecordKind =
  "row" | "outer" | "beside" | "column" | "month" | "opener" | "form" | "dialog" | "box" | "heading" | "title" | "landmark";

export interface RecordPrint {
  kind: RecordKind;
  /** How many ancestors up it is. It is checked by reading the same ancestor the same way. */
  hops: number;
  pieces: Piece[];
  /** For a row: whether its name differs from every sibling's, a sibling has the same, or there are no siblings. */
  naming?: "unique" | "shared" | "alone";
  /** For `beside`: how many siblings were read, before and after. */
  span?: [number, number];
}

/** What the element itself shows. */
export interface Appearance {
  label: string;
  /** For an element with no label, what its picture is made of. */
  icon: string;
  href: string | null;
}

export interface Fingerprint extends Appearance {
  tag: string;
  role: string;
  /** Input type, button value and keys, which no rule lets change. */
  marks: string;
  /** Its id, test id and name. */
  ids: string[];
  /** Those of them that are unique and that a person wrote. */
  strongIds: string[];
  /** Where the pointer was on it and may have added to its label: the label without that. */
  restingLabel?: string;
  /** For a box that takes clicks: its own text, without the labels of the controls in it. */
  ownText?: string;
  /** A text field or checkbox with a label of its own. */
  isField: boolean;
  hasLookAlike: boolean;
  /** Another element's label differs from this one's only by its numbers. */
  hasNumberedRival: boolean;
  /** Another element had the same fingerprint, so only this very node can be trusted. */
  hasTwin: boolean;
  /** Innermost first. */
  records: RecordPrint[];
  route: string;
  language: string | null;
}

export const isRow = ({ kind }: Pick<RecordPrint, "kind">): boolean => kind === "row";
export const isPane = ({ kind }: Pick<RecordPrint, "kind">): boolean => kind === "form" || kind === "dialog" || kind === "box";

export const hasLetters = (text: string): boolean => /\p{L}/u.test(text);

/** A link that says for itself where it leads. */
export const leadsSomewhere = (href: string | null): boolean => /^(?!#!?$|javascript:)./.test(href ?? "");

/** A record's name is its keys, its headings, and its text up to the first that has a letter. The rest are details. */
export function nameIn({ kind }: Pick<RecordPrint, "kind">, pieces: Piece[]): Piece[] {
  if (!/^(row|outer|form|dialog|box)$/.test(kind)) return pieces;
  const words = (piece: Piece): boolean => hasLetters(piece.text);
  const texts = pieces.filter((piece) => piece.kind === "heading" || (piece.kind === "text" && !piece.belowField));
  const [text, control] = [texts.find(words), pieces.find((piece) => piece.kind === "control" && words(piece))];
  // In a list of files, the name is on a button and the first plain text is "2s ago".
  const isMeasure =
    kind === "row" && text && control && /^\p{Nd}/u.test(text.text) && pieces.indexOf(control) < pieces.indexOf(text);
  const last = isMeasure ? control : (text ?? texts[0] ?? control);
  const end = last ? pieces.indexOf(last) : pieces.length;
  const names = (piece: Piece, index: number): boolean => {
    if (piece === last || piece.kind === "key") return true;
    if (piece.kind === "heading") return kind !== "outer" || index <= end;
    // In an editable list, the field that opens a row is its name.
    if (piece.kind === "value") return !isPane({ kind }) && words(piece) && (index < end || last?.kind === "control");
    return piece.kind === "text" && !piece.belowField && index < end;
  };
  return pieces.filter(names);
}

export const hasText = (pieces: Piece[], text: string): boolean => pieces.some((piece) => piece.text === text);
export const textOf = (pieces: Piece[]): string => pieces.map((piece) => piece.text).join("\n");

/** The pieces of a record that say which record it is. Refs and replays both go by these. */
export function countedIn(print: Fingerprint, record: RecordPrint, pieces: Piece[]): { name: Piece[]; details: Piece[] } {
  const name = nameIn(record, pieces);
  // Addresses carry nonces, and a row's fields follow each other, so these count only where nothing else tells two rows apart.
  const isNeeded = record.kind === "landmark" || isPane(record) || record.naming === "shared";
  const counts = (piece: Piece): boolean =>
    (piece.kind !== "value" && piece.kind !== "address") ||
    isNeeded ||
    (name.includes(piece) && (print.hasLookAlike || !print.isField));
  const details = record.kind === "outer" ? [] : pieces.filter((piece) => !name.includes(piece));
  return { name: name.filter(counts), details: details.filter(counts) };
}
