import { define } from "./define.js";

/**
 * Lightpanda hands a callback the page's own view of an event or a mutation, whichever world the callback is in. Its nodes
 * would equal none of ours, and the page could bend what they say. This world's own getters give this world's view.
 */
export function standInForCallbacks(): void {
  const { addEventListener: add, removeEventListener: remove } = EventTarget.prototype;
  const wrappers = new WeakMap<EventListener, EventListener>();
  function wrapped(listener: EventListener): EventListener {
    const wrapper = wrappers.get(listener) ?? ((given: Event): void => listener(window.event ?? given));
    wrappers.set(listener, wrapper);
    return wrapper;
  }
  const listening = {
    addEventListener(this: EventTarget | undefined, type: string, listener: EventListener, options?: AddEventListenerOptions) {
      add.call(this ?? window, type, wrapped(listener), options);
    },
    removeEventListener(this: EventTarget | undefined, type: string, listener: EventListener, options?: EventListenerOptions) {
      remove.call(this ?? window, type, wrapped(listener), options);
    },
  };
  for (const owner of [EventTarget.prototype, window]) define(owner, listening);

  const fields = Object.keys(MutationRecord.prototype);
  const own = (record: MutationRecord): MutationRecord =>
    Object.fromEntries(fields.map((name) => [name, Reflect.get(MutationRecord.prototype, name, record)])) as MutationRecord;
  define(window, {
    MutationObserver: class extends MutationObserver {
      constructor(callback: MutationCallback) {
        super((records) =>
          callback(
            Array.from({ length: records.length }, (_, index) => own(records[index] as MutationRecord)),
            this,
          ),
        );
      }
    },
  });
}
