import { eventually } from "./fixture.js";
import { TOKEN } from "./gateway.js";

/** A person in the live view of a session. Their own browser is a tab of `world`. */
export async function openView(
  world,
  session,
  { origin = world.gateway.http, token = TOKEN, client = "person", awaitsPicture = true, ...options } = {},
) {
  const person = await world.open(undefined, options);
  await person.go(`${origin}/?token=${token}&session=${session}&client=${client}`);
  person.sees = (text) => eventually(() => person.eval("document.body.innerText")).toMatch(text);
  person.textOf = (id) => person.eval("(id) => document.getElementById(id).innerText", { args: [id] });
  person.click = (selector) => person.call("input.click", { selector, waitMs: 15_000 });
  person.type = (text) => person.call("input.type", { text });
  person.press = (key) => person.call("input.press", { key });
  person.enterAddress = (value) => person.call("input.fill", { selector: "#address", value }).then(() => person.press("Enter"));
  person.hasPicture = () => eventually(() => person.eval("!picture.hidden && picture.naturalWidth > 0")).toBe(true);
  person.takeControl = async () => {
    await person.click("#control");
    await person.sees("You have control");
  };
  /** The middle of the picture. */
  person.middle = () =>
    person.eval("(({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 }))(picture.getBoundingClientRect())");
  /** Whether a click could reach the element with no scrolling. */
  person.isInSight = (selector) =>
    person.eval(
      `(selector) => { const element = document.querySelector(selector), { x, y, width, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(x + width / 2, y + height / 2)) }`,
      { args: [selector] },
    );
  if (awaitsPicture) await person.hasPicture();
  return person;
}

/** Puts an element in the middle of the page, where a click on the picture lands. */
export const MIDDLE = 'style="position:fixed;inset:30%;width:40%;height:40%"';
