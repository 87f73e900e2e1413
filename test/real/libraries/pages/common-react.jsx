import { useState } from "react";
import { createRoot } from "react-dom/client";
import { chosen, hold, main } from "./common.js";

/** The one piece of React state by which a demo is judged. */
export function useHeld(initial) {
  const [state, setState] = useState(initial);
  hold(() => state);
  return [state, setState];
}

export function render(demos) {
  const Demo = chosen(demos);
  createRoot(main).render(<Demo />);
}
