// The prompt for HTTP authentication, which a browser shows outside the page.
import { load } from "./control.js";
import { byId, setText } from "./dom.js";
import { focusKeys } from "./keyboard.js";
import { changed, inControl, state, tell, update } from "./state.js";

const form = byId<HTMLFormElement>("login");
const [username, password] = [byId<HTMLInputElement>("username"), byId<HTMLInputElement>("password")];
/** The tab and origin that the fields are for. What was typed for one is never sent to another. */
let drawnFor = "";

function drawLogin(): void {
  const { shown, role, isLoginDismissed } = state;
  const challenge = shown?.dialog || isLoginDismissed ? undefined : shown?.challenge;
  const [key, hadFocus] = [challenge ? `${shown?.tab} ${challenge.origin}` : "", form.contains(document.activeElement)];
  const isNew = key !== drawnFor;
  drawnFor = key;
  form.hidden = !challenge;
  if (isNew) form.reset();
  if (!challenge) return void (hadFocus && inControl() && focusKeys());
  const { origin, realm } = challenge;
  const next = inControl() || role === "observer" ? "" : " Take control to give one.";
  setText(byId("login-text"), `${origin} asks for a login.${next}${realm && ` It says: “${realm}”`}`);
  byId("login-controls").hidden = !inControl();
  // Not from the picture, where the rest of a text may still be on its way.
  if (isNew && inControl() && document.activeElement !== byId("keys")) username.focus();
}

async function logIn(): Promise<void> {
  const origin = state.shown?.challenge?.origin;
  if (!origin) return;
  const login = { origin, username: username.value, password: password.value };
  password.value = "";
  tell(undefined);
  const arrival = await load((tab, terms, options) => tab.authenticate({ ...login, ...terms }, options));
  if (arrival?.status === 401) tell(`${origin} did not accept that login.`);
}

export function promptForLogins(): void {
  form.onsubmit = (event) => {
    event.preventDefault();
    logIn();
  };
  byId("login-cancel").onclick = () => update({ isLoginDismissed: true });
  changed.on(drawLogin);
}
