// Tests of the values in a frame, which may come from any game's referee.

export const MAX_SIDE = 64;
const MAX_LABEL = 12;
const MAX_WORDS = 60;

export const isString = (value) => typeof value === "string";
export const isBoolean = (value) => typeof value === "boolean";
export const isCount = (value) => Number.isInteger(value) && value >= 0;
export const isOneOf = (...values) => (value) => values.includes(value);
export const listOf = (fits, most = MAX_SIDE ** 2) => (value) =>
  Array.isArray(value) && value.length <= most && value.every(fits);
const isShort = (most) => (value) => (isString(value) || Number.isFinite(value)) && String(value).length <= most;
export const isLabel = isShort(MAX_LABEL);
export const isWords = isShort(MAX_WORDS);

/** A test of an object that has only these keys. Any may be null, or left out. */
export const objectOf = (tests) => (value) =>
  value?.constructor === Object &&
  Object.entries(value).every(([key, each]) => Object.hasOwn(tests, key) && (each === null || tests[key](each)));

/** A list of short texts, or a string that stands for the list of its characters. */
export const isRow = (value) =>
  (isString(value) || listOf((cell) => cell === null || isLabel(cell))(value)) && [...value].length <= MAX_SIDE;
export const signsOf = (row = []) => [...row].map((cell) => String(cell ?? ""));

/** The item of the greatest size, and that size. */
export const greatest = (items, sizeOf) =>
  items.reduce((best, item) => {
    const size = sizeOf(item);
    return size > best.size ? { item, size } : best;
  }, { size: 0 });
