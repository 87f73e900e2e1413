import { sweep } from "../support/sweep.js";

sweep("dnd-kit");
