import * as monaco from "monaco-editor";
import { chosen, hold, main } from "./common.js";

const workerPath = document.currentScript.dataset.worker;
window.MonacoEnvironment = { getWorker: () => new Worker(workerPath) };

main.style.height = "300px";
const editor = monaco.editor.create(main, {
  value: "if ready:\n    start()",
  language: "python",
  ariaLabel: "Source",
  ...chosen({ editContext: {}, textarea: { editContext: false } }),
});
hold(() => editor.getValue());
