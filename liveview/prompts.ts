// What a browser shows outside the page, and so outside the picture: dialogs, lists, date pickers and file choosers.
import type { Picker, Upload } from "../rpc/shapes.js";
import { send } from "./control.js";
import { byId, make, setText } from "./dom.js";
import { focusKeys } from "./keyboard.js";
import { changed, inControl, state, tell, update } from "./state.js";
import { refresh } from "./tabs.js";

const answerField = byId<HTMLInputElement>("dialog-answer");
let drawnDialog: string | undefined;
let drawnPicker: Picker | undefined;

/** The dialog stays until the gateway says that it has gone. */
async function answer(accept: boolean): Promise<void> {
  const { client, shown } = state;
  if (!client || !shown?.dialog) return;
  const { dialog, type } = shown.dialog;
  await client
    .tab(shown.tab)
    .answerDialog({ dialog, accept, text: type === "prompt" ? answerField.value : undefined, waitUntil: "none" })
    .catch(tell);
  await refresh(client).catch(() => {});
}

function drawDialog(): void {
  const dialog = state.shown?.dialog;
  const hadFocus = byId("dialog").contains(document.activeElement);
  byId("dialog").hidden = !dialog;
  byId<HTMLFieldSetElement>("dialog-controls").disabled = state.role === "observer" || !state.client;
  if (dialog?.dialog === drawnDialog) return;
  drawnDialog = dialog?.dialog;
  if (!dialog) return void (hadFocus && inControl() && focusKeys());
  const { type, message, defaultText = "" } = dialog;
  setText(byId("dialog-text"), type === "beforeunload" ? "Leave this page? Your changes may not be saved." : message);
  answerField.hidden = type !== "prompt";
  answerField.value = defaultText;
  byId("dismiss").hidden = type === "alert";
  // Not a button, which the next key of someone who is typing would press.
  if (inControl()) byId("dialog").focus();
}

function readUpload(file: File): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ name: file.name, mimeType: file.type || undefined, data: String(reader.result).replace(/^[^,]*,?/, "") });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

function fieldFor({ compound }: Picker): HTMLSelectElement | HTMLInputElement {
  const { control, current, options, min = "", max = "", multiple = false, format } = compound;
  if (!options)
    return Object.assign(make("input"), {
      type: control,
      multiple,
      min,
      max,
      step: format?.endsWith(":SS") ? "1" : "",
      value: control === "file" ? "" : current,
    });
  const isUnique = (value: string): boolean =>
    options.filter((option) => option.value === value || option.label === value).length === 1;
  const items = options.map(({ label, value, selected, disabled = false, group }) =>
    Object.assign(make("option", group ? `${group}: ${label}` : label), {
      value: isUnique(value) ? value : label,
      selected,
      disabled,
    }),
  );
  return make("select", ...items);
}

function closePicker(): void {
  update({ picker: undefined });
  focusKeys();
}

async function pick(picker: Picker, field: HTMLSelectElement | HTMLInputElement): Promise<void> {
  const { ref, compound } = picker;
  const files = field instanceof HTMLInputElement && field.files && (await Promise.all([...field.files].map(readUpload)));
  if (state.picker !== picker || (files && files.length === 0)) return;
  const result = await send<object>((tab, lease) => {
    if (files) return tab.upload({ ref, files, ...lease });
    return compound.options
      ? tab.select({ ref, options: [field.value], ...lease })
      : tab.fill({ ref, value: field.value, ...lease });
  });
  if (result && state.picker === picker) closePicker();
}

function drawPicker(): void {
  const { picker } = state;
  const form = byId("picker");
  form.hidden = !picker;
  if (picker === drawnPicker) return;
  drawnPicker = picker;
  if (!picker) return;
  const field = fieldFor(picker);
  byId("picker-field").replaceChildren(picker.name || picker.role, " ", field);
  form.onsubmit = (event) => {
    event.preventDefault();
    pick(picker, field).catch(tell);
  };
  if (picker.compound.control === "file") field.onchange = () => pick(picker, field).catch(tell);
  field.focus();
}

export function showPrompts(): void {
  byId("dialog").onsubmit = (event) => {
    event.preventDefault();
    answer(true);
  };
  byId("dismiss").onclick = () => answer(false);
  byId("picker-cancel").onclick = closePicker;
  byId("picker").onkeydown = ({ key }) => void (key === "Escape" && closePicker());
  changed.on(drawDialog);
  changed.on(drawPicker);
}
