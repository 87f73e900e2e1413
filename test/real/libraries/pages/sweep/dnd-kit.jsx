import {
  closestCenter,
  DndContext,
  DragOverlay,
  PointerSensor,
  useDraggable,
  useDroppable,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import {
  arrayMove,
  horizontalListSortingStrategy,
  rectSortingStrategy,
  SortableContext,
  useSortable,
  verticalListSortingStrategy,
} from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { useState } from "react";
import { drags, stage } from "./stage.jsx";

const CARD = { border: "1px solid", padding: 8, margin: 4, background: "white" };

function Item({ id, hasHandle, height, isHidden }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const grip = { ...attributes, ...listeners, "aria-label": `Move ${id}` };
  const style = { ...CARD, height, transform: CSS.Translate.toString(transform), transition, opacity: isHidden ? 0.3 : 1 };
  return (
    <div ref={setNodeRef} style={style} {...(!hasHandle && grip)}>
      {hasHandle && (
        <button type="button" {...grip}>
          ≡
        </button>
      )}{" "}
      {id}
    </div>
  );
}

const COLUMN = [verticalListSortingStrategy, {}];
const ROW = [horizontalListSortingStrategy, { display: "flex" }];
const GRID = [rectSortingStrategy, { display: "grid", gridTemplateColumns: "1fr 1fr 1fr" }];

const sortable = (
  [strategy, style],
  { hasOverlay, isUneven, activationConstraint, collisionDetection = closestCenter, ...item } = {},
) =>
  function List({ value, set }) {
    const [items, [held, hold]] = [[...value], useState()];
    const sensors = useSensors(useSensor(PointerSensor, { activationConstraint }));
    const drop = ({ active, over }) => {
      hold();
      if (over) set(arrayMove(items, items.indexOf(active.id), items.indexOf(over.id)).join(""));
    };
    return (
      <DndContext
        sensors={sensors}
        collisionDetection={collisionDetection ?? undefined}
        onDragStart={({ active }) => hold(active.id)}
        onDragEnd={drop}
      >
        <SortableContext items={items} strategy={strategy}>
          <div style={style}>
            {items.map((id) => (
              <Item
                key={id}
                id={id}
                height={isUneven ? 20 + (id.charCodeAt(0) % 3) * 25 : undefined}
                isHidden={hasOverlay && id === held}
                {...item}
              />
            ))}
          </div>
        </SortableContext>
        {hasOverlay && <DragOverlay>{held && <div style={CARD}>{held}</div>}</DragOverlay>}
      </DndContext>
    );
  };

function Card() {
  const { attributes, listeners, setNodeRef, transform } = useDraggable({ id: "A" });
  return (
    <div
      ref={setNodeRef}
      style={{ ...CARD, width: 60, transform: CSS.Translate.toString(transform) }}
      {...attributes}
      {...listeners}
    >
      Move A
    </div>
  );
}

const Bin = ({ id, children }) => (
  <button type="button" ref={useDroppable({ id }).setNodeRef} style={{ ...CARD, width: 150, height: 90 }}>
    Move {id} {children}
  </button>
);

const bins = ({ value, set }) => (
  <DndContext onDragEnd={({ over }) => set(over?.id)}>
    <Card />
    {["X", "Y"].map((id) => (
      <Bin key={id} id={id}>
        {id === value && "(full)"}
      </Bin>
    ))}
  </DndContext>
);

const ORDERS = ["ABCDEF", "ABCDEF"];
const LISTS = {
  column: sortable(COLUMN),
  "column with handles": sortable(COLUMN, { hasHandle: true }),
  "column by overlap": sortable(COLUMN, { hasHandle: true, collisionDetection: null }),
  "column with an overlay": sortable(COLUMN, { hasHandle: true, hasOverlay: true }),
  "uneven column": sortable(COLUMN, { hasHandle: true, isUneven: true }),
  "column that starts late": sortable(COLUMN, { hasHandle: true, activationConstraint: { distance: 12 } }),
  "row with handles": sortable(ROW, { hasHandle: true }),
  "grid with handles": sortable(GRID, { hasHandle: true }),
};
const MOVES = {
  up: ["E", { to: "Move B" }, "AEBCDF"],
  down: ["A", { to: "Move D" }, "BCDAEF"],
  "before a later one": ["A", { to: "Move E", position: "before" }, "BCDAEF"],
  "after an earlier one": ["F", { to: "Move B", position: "after" }, "ABFCDE"],
};
const sortings = Object.entries(LISTS).flatMap(([list, draw]) =>
  Object.entries(MOVES).map(([move, [item, params, want]]) => [
    `${list}, ${move}`,
    drags(params, want, ORDERS, draw, `Move ${item}`),
  ]),
);

stage(
  { ...Object.fromEntries(sortings), "a card into a bin": drags({ to: "Move Y" }, "Y", ["", "X"], bins, "Move A") },
  { Dialog: ({ children }) => <dialog ref={(dialog) => dialog?.showModal()}>{children}</dialog> },
);
