// Shows one kind of input at a time, so that a whole library is swept in one page load.
import { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { hold, main } from "../common.js";

/**
 * A kind of input: the call that sets it, the snapshot line of its target, the library's state when it is `empty`, when
 * it has an `earlier` value and when the call has worked (`want`), and how it is drawn.
 */
const kind = (verb, usualLine, params, want, [empty, earlier], draw, line = usualLine) => ({
  call: { verb, line, params, want },
  empty,
  earlier,
  draw,
});

export const fills = (value, ...rest) => kind("fill", "textbox|searchbox|combobox|spinbutton|slider", { value }, ...rest);
export const selects = (options, ...rest) => kind("select", "combobox", { options }, ...rest);
export const creates = (options, ...rest) => kind("select", "combobox|textbox", { options, create: true }, ...rest);
export const checks = (checked, ...rest) => kind("check", "checkbox|switch", { checked }, ...rest);
export const uploads = (name, ...rest) => kind("upload", "button", { files: [{ name, data: btoa(name) }] }, ...rest);
export const drags = (params, ...rest) => kind("drag", undefined, params, ...rest);

export const CAPTION = "Answer";

/** `Around` provides the library's context, `Dialog` is its modal, and `Labelled` its own label for inputs that take none. */
export function stage(kinds, { Around = ({ children }) => children, Dialog, Labelled }) {
  function Scene({ name, hasValue, inDialog, hasLabel }) {
    const { empty, earlier, draw: Draw } = kinds[name];
    const [value, set] = useState(hasValue ? earlier : empty);
    hold(() => value);
    const input = (id) => <Draw value={value} set={set} id={id} label={hasLabel ? CAPTION : undefined} />;
    const form = (
      <div style={{ width: 420 }}>
        {!hasLabel && <div>{CAPTION}</div>}
        {hasLabel && Labelled ? <Labelled id="field">{input("field")}</Labelled> : input()}
        <p>Popular: Oslo</p>
        <a href="#end">End of form</a>
      </div>
    );
    return inDialog ? <Dialog>{form}</Dialog> : form;
  }
  let root;
  window.calls = Object.fromEntries(Object.entries(kinds).map(([name, { call }]) => [name, call]));
  window.show = async (scene) => {
    root?.unmount();
    root = createRoot(main);
    flushSync(() =>
      root.render(
        <Around>
          <Scene {...scene} />
        </Around>,
      ),
    );
    const isThere = () => document.querySelector("[href='#end']")?.checkVisibility();
    do await new Promise(requestAnimationFrame);
    while (!isThere());
  };
}
