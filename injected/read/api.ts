import type { ReadingApi } from "../wire.js";
import { find, shows } from "./find.js";
import { markdown } from "./markdown.js";

export const readingApi: ReadingApi = { markdown, find, shows };
