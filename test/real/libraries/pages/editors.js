import { python } from "@codemirror/lang-python";
import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";
import { basicSetup, EditorView } from "codemirror";
import { chosen, hold, main } from "./common.js";

chosen({
  codemirror() {
    const view = new EditorView({
      doc: "if ready:\n    start()",
      parent: main,
      extensions: [
        basicSetup,
        python(),
        EditorView.contentAttributes.of({ "aria-label": "Source" }),
        EditorView.theme({ "&": { height: "300px" } }),
      ],
    });
    hold(() => view.state.doc.toString());
  },
  tiptap() {
    main.innerHTML = `<button type="button">Bold</button><div></div>`;
    const [bold, element] = main.children;
    const editor = new Editor({
      element,
      extensions: [StarterKit],
      content: "<p>First draft</p>",
      editorProps: { attributes: { role: "textbox", "aria-label": "Article" } },
      onTransaction: ({ editor }) => bold.setAttribute("aria-pressed", editor.isActive("bold")),
    });
    bold.onclick = () => editor.chain().focus().toggleBold().run();
    hold(() => editor.getHTML());
  },
})();
