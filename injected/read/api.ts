import { ownerOfFrame } from "../dom/frames.js";
import { sightOf } from "../sight/sight.js";
import type { ReadingApi } from "../wire.js";
import { find, shows } from "./find.js";
import { markdown } from "./markdown.js";
import { innerScrollers } from "./scrollers.js";

function hidesFrame(frame: string): boolean {
  const owner = ownerOfFrame(frame);
  return !!owner && sightOf(owner) === "unseen";
}

export const readingApi: ReadingApi = { markdown, find, shows, hidesFrame, innerScrollers };
