import { stayConnected } from "./connection.js";
import { keepControl } from "./control.js";
import { draw } from "./draw.js";
import { passKeys } from "./keyboard.js";
import { passPointer } from "./pointer.js";
import { showPrompts } from "./prompts.js";

draw();
showPrompts();
passKeys();
passPointer();
keepControl();
await stayConnected();
