import { sweep } from "../support/sweep.js";

sweep("mantine");
