import type { Point, Rect } from "../../rpc/shapes.js";
import { rectOf, surfaceOf } from "../dom/layout.js";
import { isLive } from "../dom/nodes.js";
import { lookUp, wasRecycled } from "../refs/table.js";
import type { PageTarget } from "../wire.js";
import { type PageAction, StepState } from "./action.js";

/** An element that an action has aimed at. */
export class Target extends StepState {
  readonly kind = "target";
  /** Where it was when the points were picked. */
  readonly rect: Rect;

  constructor(
    action: PageAction,
    readonly node: Element,
    readonly ref: number,
    /** How the client named it. */
    readonly written: PageTarget,
    readonly points: Point[] = [],
  ) {
    super(action);
    this.rect = rectOf(surfaceOf(node));
  }

  /** The node, or its copy if the action made the page redraw it. */
  get element(): Element {
    return isLive(this.node) ? this.node : (lookUp(this.ref).element ?? this.node);
  }

  get wasRecycled(): boolean {
    return wasRecycled(this.ref, this.element);
  }
}
