// Picks, from all that an action led to, what will tell an accepted run from a refused one whatever its variables.
import type { Proof } from "../../rpc/flow.js";
import { namedIn } from "../compose-records.js";
import { fill } from "../template.js";
import { isSentence, isWords, type Line } from "./lines.js";
import type { Outcome } from "./outcome.js";
import { ANY_NUMBER, replaceNumbers } from "./wording.js";

/** Up to this many new lines are all the page's answer. More are a new page, most of which is about other things. */
const FEW = 6;
const OF_A_PAGE = 3;

export interface Variables {
  template(text: string): string;
  /** Their recorded texts, by name. */
  texts: Record<string, string>;
}

interface Candidate extends Line {
  template: string;
  hasVariable: boolean;
  hasOwnWords: boolean;
}

const hasLetters = (text: string): boolean => /\p{L}/u.test(text);
const letters = (text: string): string =>
  text
    .normalize("NFD")
    .replace(/[^\p{L}\p{N}]/gu, "")
    .toLowerCase();

const withAnyNumbers = (template: string): string =>
  template
    .split(/(\{\{\{\{|\{\{[^{}]+\}\})/)
    .map((part, index) => (index % 2 ? part : replaceNumbers(part, `{{${ANY_NUMBER}}}`)))
    .join("");

function candidatesOf(lines: Line[], variables: Variables): Candidate[] {
  // "Saving…" shows for a run that will be refused too.
  const finished = lines.filter(({ kind, text }) => kind !== "invalid" && !/(…|\.\.\.)$/.test(text));
  const all = finished.map((line) => {
    const template = withAnyNumbers(variables.template(line.text));
    const hasVariable = namedIn(template).some((name) => hasLetters(variables.texts[name] ?? ""));
    return { ...line, template, hasVariable, hasOwnWords: hasLetters(fill(template, () => "")) };
  });
  return all.filter(({ hasVariable, hasOwnWords }) => hasVariable || hasOwnWords);
}

/** The likeliest to be the page's answer come first. */
const messagesAmong = (lines: Candidate[]): Candidate[] => [
  ...lines.filter(({ kind }) => kind === "announcement"),
  ...lines.filter(({ kind, hasVariable, hasOwnWords }) => kind === "prose" && hasVariable && hasOwnWords),
  ...lines.filter(isSentence),
];

const templatesOf = (lines: Candidate[], limit = FEW): string[] =>
  [...new Set(lines.map(({ template }) => template))].slice(0, limit);

/** The cells that changed, or on a new page those of the row that shows a variable. */
function dataAmong(lines: Candidate[]): Candidate[] {
  const data = lines.filter(({ kind }) => kind === "data");
  const own = data.find(({ hasVariable }) => hasVariable);
  if (own) return data.filter(({ record }) => record === own.record);
  return new Set(data.map(({ record }) => record)).size === 1 ? data : [];
}

/** The cells of the new row that show a variable. A number of one or two digits may match a cell by chance, as an id does. */
function cellsOfRow(outcome: Outcome, came: Candidate[], variables: Variables): string[] | undefined {
  const own = came.find(({ kind, hasVariable }) => kind === "data" && hasVariable);
  const cells = [...outcome.came, ...outcome.renumbered]
    .filter(({ record }) => own && record === own.record)
    .map(({ text }) => withAnyNumbers(variables.template(text)))
    .filter((template) => namedIn(template).some((name) => !/^\d{0,2}$/.test(variables.texts[name] ?? "")));
  return cells.length > 0 ? [...new Set(cells)].slice(0, FEW) : undefined;
}

function pathTemplate(path: string, { texts }: Variables): string {
  const values = Object.values(texts);
  const base = values.flatMap((text) => (/^https?:/.test(text) && URL.canParse(text) ? new URL(text).pathname : []));
  const prefix = base.find((each) => each !== "/" && path.startsWith(each)) ?? "";
  // A title often becomes a part of the address, as "Big Elm" does "big-elm".
  const names = values.map(letters).filter((text) => text.length > 2 && hasLetters(text));
  const segment = (text: string): string =>
    text.includes("%") || names.some((name) => letters(text).includes(name)) ? "{{*}}" : withAnyNumbers(text);
  return (prefix && "{{*}}") + path.slice(prefix.length).split("/").map(segment).join("/");
}

/** Where no new words came: a row that went, a button that came, a count that changed, a dialog that closed. */
function withoutWords(outcome: Outcome, came: Candidate[], variables: Variables): Proof | undefined {
  const [went, renumbered, stayed] = [outcome.went, outcome.renumbered, outcome.stayed ? [outcome.stayed] : []].map((lines) =>
    candidatesOf(lines, variables),
  ) as [Candidate[], Candidate[], Candidate[]];
  const own = went.filter(({ hasVariable }) => hasVariable);
  // An error page lacks the row too, so a heading must stay.
  if (own.length > 0) return { texts: templatesOf(stayed), gone: templatesOf(own, 1) };
  const controls = came.filter(({ kind }) => kind === "control");
  const texts = [...templatesOf(controls, 1), ...templatesOf(renumbered.filter(isWords), 2)];
  // A control that is named by a variable is the thing that was made. What went beside it may have gone by chance.
  if (controls[0]?.hasVariable) return { texts, quiet: true };
  const changed = new Set(renumbered.map(({ template }) => template));
  const gone = templatesOf(
    went.filter(({ kind, template }) => kind !== "data" && !changed.has(template)),
    1,
  );
  return texts.length + gone.length > 0 || outcome.path ? { texts, gone, quiet: true } : undefined;
}

export function lastProof(outcome: Outcome, variables: Variables): Proof | undefined {
  const lasting = candidatesOf(outcome.came, variables);
  const came =
    messagesAmong(lasting).length > 0 ? lasting : [...messagesAmong(candidatesOf(outcome.passed, variables)), ...lasting];
  const words = came.filter(isWords);
  const messages = messagesAmong(words);
  const headings = words.filter(({ kind }) => kind === "heading");
  const answer = words.length <= FEW ? templatesOf(words) : templatesOf([...messages, ...headings, ...words], OF_A_PAGE);
  if (messages.length > 0) return { texts: answer };
  const texts = [...answer, ...templatesOf(dataAmong(came))];
  const { texts: kept = [], gone = [], ...rest } = (texts.length > 0 ? { texts } : withoutWords(outcome, came, variables)) ?? {};
  const path = outcome.path && pathTemplate(outcome.path, variables);
  if (kept.length + gone.length === 0 && !path) return undefined;
  // A list may show the payee from an earlier day, so the page must also have nothing else to say. That can be asked only
  // where the proof has all its words, and a replay would take a plain list's items for words.
  const isOnlyARow =
    dataAmong(came).length > 0 &&
    words.length <= FEW &&
    words.length === outcome.came.filter(isWords).length &&
    outcome.came.every(({ record = 0 }) => record >= 0);
  return {
    texts: kept.length > 0 ? kept : undefined,
    row: cellsOfRow(outcome, came, variables),
    gone: gone.length > 0 ? gone : undefined,
    path,
    quiet: isOnlyARow || undefined,
    ...rest,
  };
}

/** For a form that is saved before the flow's end. A search also sends what was typed, so only a plain answer is kept. */
export function earlierProof(outcome: Outcome, variables: Variables): Proof | undefined {
  const words = candidatesOf(outcome.came, variables).filter(isWords);
  const plain = words.length <= 2 ? words : messagesAmong(words);
  // The words of a panel that opened are the panel's own, such as a tip that differs each time, and no answer.
  const hasOpened = !outcome.path && outcome.came.filter(({ kind }) => kind === "control").length > FEW;
  const texts = templatesOf(outcome.wrote && !hasOpened ? plain : words.filter(({ kind }) => kind === "announcement"), 2);
  return texts.length > 0 ? { texts } : undefined;
}
