// QuickJS tells nobody of a rejection that nothing handles, so `main()` with no await could fail and the script still succeed.
// The globals watch each promise that `then` makes, and this sends every async function's promise through `then`.
import { type Function as FunctionNode, type Node, parse, type Token } from "acorn";
import { fullAncestor } from "acorn-walk";

const KEYWORD = "async";

const isAsyncFunction = (node: Node): node is FunctionNode =>
  "async" in node && node.async === true && !(node as FunctionNode).generator;

/** Turns `async function f() {…}` into `function f() {return (async () => {…})().then()}`. Lines keep their numbers. */
export function withWatchedPromises(source: string): string {
  const tokens: Token[] = [];
  const tree = parse(source, {
    ecmaVersion: "latest",
    allowAwaitOutsideFunction: true,
    allowReturnOutsideFunction: true,
    allowHashBang: false,
    onToken: tokens,
  });
  const keywords = tokens.flatMap(({ start, end }) => (source.slice(start, end) === KEYWORD ? start : []));
  const units = source.split("");
  fullAncestor(tree, (node, _, ancestors) => {
    if (!isAsyncFunction(node)) return;
    // A method's function begins at its parameters, after the keyword and the name.
    const { start } = keywords.includes(node.start) ? node : (ancestors.at(-2) as Node);
    const keyword = keywords.find((at) => at >= start) as number;
    units.fill("", keyword, keyword + KEYWORD.length);
    const { body, expression } = node;
    units[body.start] = (expression ? "(async()=>(" : "{return(async()=>") + units[body.start];
    units[body.end - 1] += expression ? "))().then()" : ")().then()}";
  });
  return units.join("");
}
