import { describe, expect, test } from "vitest";
import { expectHeld, useLibraries } from "../support/libraries.js";

const open = useLibraries({ monaco: "monaco-editor/editor/editor.worker.js" });

const SOURCE = 'textbox "Source"';
const ARTICLE = 'textbox "Article"';
const FIRST_TEXT = "if ready:\n    start()";
const PROGRAM = 'def greet(names):\n    for name in names:\n        print("Hello", name)\n\n    return [len(names)]\n';

describe.each([
  ["Monaco", "monaco", "editContext"],
  ["Monaco on a textarea", "monaco", "textarea"],
  ["CodeMirror", "editors", "codemirror"],
])("%s", (_name, library, demo) => {
  test("shows its text, with the indentation", async () => {
    const agent = await open(library, demo);
    expect(await agent.look()).toContain(`value=${JSON.stringify(FIRST_TEXT)}`);
  });

  test("is filled with exactly the text given", async () => {
    const agent = await open(library, demo);
    await agent.fill(SOURCE, PROGRAM);
    await expectHeld(agent, PROGRAM);
  });

  test("takes keys and typing at its caret", async () => {
    const agent = await open(library, demo);
    const editor = await agent.find(SOURCE);
    await agent.press(editor, "ctrl+Home", { quiet: true });
    await agent.type(editor, "# ");
    await agent.press(editor, "Enter");
    await expectHeld(agent, `# \n${FIRST_TEXT}`);
  });

  test("takes a paste without indenting it", async () => {
    const agent = await open(library, demo);
    const editor = await agent.find(SOURCE);
    await agent.press(editor, "ctrl+a", { quiet: true });
    await agent.act("paste", editor, { text: PROGRAM });
    await expectHeld(agent, PROGRAM);
  });
});

describe("Tiptap", () => {
  test("is filled with a paragraph for each line", async () => {
    const agent = await open("editors", "tiptap");
    await agent.fill(ARTICLE, "Dear Ann,\nThe parcel left today.");
    await expectHeld(agent, "<p>Dear Ann,</p><p>The parcel left today.</p>");
  });

  test("makes bold what is typed between two clicks on one toolbar button", async () => {
    const agent = await open("editors", "tiptap");
    const [article, bold] = [await agent.find(ARTICLE), await agent.find('button "Bold"')];
    await agent.fill(article, "Pay");
    await agent.click(bold);
    await agent.type(article, " now");
    await agent.click(bold);
    await agent.type(article, ", please");
    await expectHeld(agent, "<p>Pay<strong> now</strong>, please</p>");
  });

  test("keeps the marks of pasted HTML", async () => {
    const agent = await open("editors", "tiptap");
    const article = await agent.find(ARTICLE);
    await agent.press(article, "ctrl+a", { quiet: true });
    await agent.act("paste", article, { text: "Read this", html: "<p>Read <em>this</em></p>" });
    await expectHeld(agent, "<p>Read <em>this</em></p>");
  });
});
