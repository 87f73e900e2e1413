import { showAsks } from "./asks.js";
import { stayConnected } from "./connection.js";
import { keepControl } from "./control.js";
import { draw } from "./draw.js";
import { passKeys } from "./keyboard.js";
import { promptForLogins } from "./login.js";
import { passPointer } from "./pointer.js";
import { showPrompts } from "./prompts.js";

draw();
showAsks();
showPrompts();
promptForLogins();
passKeys();
passPointer();
keepControl();
await stayConnected();
