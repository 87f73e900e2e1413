import type { Point, Rect } from "../../rpc/shapes.js";
import { rectOf, surfaceOf } from "../dom/layout.js";
import { isLive } from "../dom/nodes.js";
import { lookUp, showsAnotherRecord } from "../refs/table.js";
import { resolve } from "../refs/target.js";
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
    if (isLive(this.node)) return this.node;
    this.action.noteEffects();
    return lookUp(this.ref, this.written.client).element ?? this.node;
  }

  /** Call just before the element is changed or typed into. Focusing it may have changed what its ref stands for. */
  willEdit(types = true): void {
    const { written } = this;
    if (written.ref !== undefined && written.minMatch) resolve(written, this.action);
    this.action.willInput(this.element, written.client, types);
  }

  get wasRecycled(): boolean {
    return showsAnotherRecord(this.ref, this.element);
  }
}
