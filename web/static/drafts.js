// Unsent changes, kept in this browser: one draft for each file that was opened and changed.

const KEPT = 20;

/** Each function that writes returns whether the browser let it. */
export function draftsOf(scope) {
  const prefix = `judge-draft ${scope} `, placeKey = `judge-place ${scope}`;
  const attempt = (action, otherwise) => {
    try {
      return action();
    } catch {
      return otherwise; // storage is full, or turned off
    }
  };
  const read = (key) => attempt(() => JSON.parse(localStorage.getItem(key)), null);
  const write = (key, value) => attempt(() => (value === null ? localStorage.removeItem(key) : localStorage.setItem(key, JSON.stringify(value)), true), false);
  const keyOf = ({ id, path }) => `${prefix}${id} ${path}`;
  const all = () => attempt(() => Object.keys(localStorage), []).filter((key) => key.startsWith(prefix)).map(read).filter(Boolean).sort((one, other) => other.at - one.at);
  return {
    find: (place) => read(keyOf(place)),
    others: (place) => all().filter((each) => keyOf(each) !== keyOf(place)),
    save({ id, path, title }, text, language) {
      if (!read(keyOf({ id, path }))) all().slice(KEPT - 1).forEach((each) => write(keyOf(each), null));
      return write(keyOf({ id, path }), { id, path, title, text, language, at: Date.now() });
    },
    drop: (place) => write(keyOf(place), null),
    /** Where the entrant was last at work. */
    get place() {
      return read(placeKey);
    },
    set place(value) {
      write(placeKey, value && { id: value.id, path: value.path });
    },
    get wantsPlainField() {
      return read("judge-plain-field");
    },
    set wantsPlainField(value) {
      write("judge-plain-field", value);
    },
  };
}
