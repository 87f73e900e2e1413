// What a selector's match depends on, other than the attributes of an element and of its ancestors. It touches no DOM.
import { type Step, splitChains, tokensOf } from "../dom/css-selector.js";

export interface Dependencies {
  /**
   * What an element can start or cease to match with no change of its own, such as `:hover` or `li:has(img)`, and the
   * selectors of those for which some rule cares: `.menu` for `.menu:hover a`.
   */
  states: Map<string, Set<string>>;
  /** Selectors for all that a change among its siblings may restyle: `.tabs > li` for `.tabs > li:first-child a`. */
  placed: Set<string>;
}

const LITERALS = /\\.|"(?:\\.|[^"\\])*"/g;
const ESCAPE = String.raw`\\[\da-f]{1,6} ?|\\.`;
const ATTRIBUTE = String.raw`\[(?:\\.|"(?:\\.|[^"\\])*"|[^\]"\\])*\]`;
const PSEUDO = String.raw`::?[\w-]+(?:\([\w-]+\))?`;
const COMPOUNDS = new RegExp(String.raw`(?:${ESCAPE}|${ATTRIBUTE}|${PSEUDO}|[^\s>+~,()])+`, "g");
const PARTS = new RegExp(`${ESCAPE}|${ATTRIBUTE}|(${PSEUDO})`, "g");
/** A condition with no state in it, and the opening of one that starts with a state. Both only narrow their compound. */
const NARROWINGS = new RegExp(
  String.raw`${ESCAPE}|${ATTRIBUTE}|(:(?:not|nth-[\w-]+)\([^():"\\]*\)|:(?:not|is|where)\((?=:[\w-]+\)))`,
  "g",
);
const PSEUDO_ELEMENTS = /(?<!\\)::[\w-]+(?:\([^()]*\))?/g;
/** Pseudo-elements, and pseudo-classes that only combine others, that go by place, or that follow from attributes. */
const NO_STATE =
  /^:(:|nth-|first-|last-|only-|(is|where|not|has|-webkit-any|host|host-context|root|link|any-link|visited|lang|enabled)(\(|$))/;
const GOES_BY_PLACE = /:(nth|first|last|only)-(?!line|letter)|\+|~(?!=)/;
/** Brackets that hold more than one level of the tree, or reach into another tree. Which element is placed is then not plain. */
const REACHES_FURTHER = /\([^()]*(?:\([^()]*\)[^()]*)*(?:>|[\w)\]*] +[\w.#:[*])|::(slotted|part)/;

/** Strings and escapes may hold anything. */
const bare = (selector: string): string => selector.replace(LITERALS, "_");

/** The last compound's tag, id, classes and attributes. Whatever matched the whole step matches this. */
function subjectOf({ selector }: Step): string {
  let [subject, isPseudo, isOpen] = ["", false, false];
  for (const [token, depth] of tokensOf(selector)) {
    if (!isOpen && /^\s*[+~]\s*$/.test(token)) [subject, isPseudo] = ["", false];
    else {
      if (!isOpen && /^[:.#[]$/.test(token)) isPseudo = token === ":";
      if (!isPseudo) subject += token;
    }
    isOpen = depth > 0;
  }
  return subject || "*";
}

/** Leading steps that fit anything are dropped, since they may stand for a shadow root's host, which no match can reach. */
function pathTo(steps: Step[]): string {
  const subjects = steps.map(subjectOf);
  const first = subjects.findIndex((subject) => subject !== "*");
  if (first < 0) return "*";
  return subjects
    .map((subject, at) => (at < first ? "" : at === first ? subject : `${steps[at]?.child ? " > " : " "}${subject}`))
    .join("");
}

/** Selectors for all that the rule may style, whatever state it is in. */
export const subjectsOf = (selector: string): string[] => splitChains(unnested(selector)).map(pathTo);

/** In a nested rule, `&` stands for the outer rule's selector, whose own dependencies are taken from that rule. */
const unnested = (selector: string): string =>
  selector.replace(/\\.|"(?:\\.|[^"\\])*"|&/g, (each) => (each === "&" ? ":is(*)" : each));

function addState(states: Dependencies["states"], state: string, subject: string): void {
  states.set(state, (states.get(state) ?? new Set<string>()).add(subject));
}

/** Most selectors come this way, so it takes them apart with a few patterns, and not token by token. */
function addStates(selector: string, states: Dependencies["states"]): void {
  for (const compound of selector.replace(NARROWINGS, (all, narrowing) => (narrowing ? "" : all)).match(COMPOUNDS) ?? []) {
    if (!compound.includes(":")) continue;
    const found: string[] = [];
    const subject = compound.replace(PARTS, (all, pseudo) => (pseudo && found.push(pseudo) ? "" : all));
    for (const state of found) if (!NO_STATE.test(state)) addState(states, state, subject || "*");
  }
}

/** Returns false for a selector whose dependencies no query could follow. */
export function addDependencies(selector: string, { states, placed }: Dependencies): boolean {
  if (!/[:+~]/.test(selector)) return true;
  const text = bare(selector);
  addStates(selector.includes("&") ? unnested(selector) : selector, states);
  if (!text.includes(":has(") && !GOES_BY_PLACE.test(text)) return true;
  for (const chain of splitChains(unnested(selector))) {
    for (const [index, step] of chain.entries()) {
      const own = bare(step.selector);
      if (own.includes(":has(") && /:host|::(slotted|part)/.test(own)) return false;
      if (own.includes(":has(")) addState(states, step.selector.replace(PSEUDO_ELEMENTS, ""), "*");
      else if (GOES_BY_PLACE.test(own))
        placed.add(REACHES_FURTHER.test(own.replace(/:nth-[\w-]+\([^()]*\)/g, "")) ? "*" : pathTo(chain.slice(0, index + 1)));
    }
  }
  return true;
}
