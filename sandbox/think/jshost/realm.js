// Turns this realm into one that cannot remember: all that a bot can reach is frozen, and whatever would
// hold state, or show that the realm is frozen, is replaced by a trap that calls `doubt`.

const GLOBALS = `
  Object Array Number Boolean String Symbol BigInt Date RegExp JSON Math Map Set WeakMap WeakSet Iterator
  Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError
  ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float32Array Float64Array BigInt64Array BigUint64Array
  parseFloat parseInt isFinite isNaN decodeURI decodeURIComponent encodeURI encodeURIComponent
  console performance`.trim().split(/\s+/);
const CONSTANTS = ["undefined", "NaN", "Infinity"];
// A new context has none of these, and files test for them to tell a browser from Node.
const ABSENT = ["window", "self", "global", "process", "Deno"];

const global = globalThis;
const { defineProperty, freeze, getOwnPropertyDescriptor, getOwnPropertyNames, getPrototypeOf } = Object;
const { ownKeys } = Reflect;

/** The names that a script's top level must not declare again. */
export const STANDARD_NAMES = [
  ...GLOBALS,
  ..."Function Promise Proxy Reflect Intl Temporal Atomics SharedArrayBuffer WebAssembly WeakRef".split(" "),
  ..."FinalizationRegistry Float16Array SuppressedError DisposableStack AsyncDisposableStack".split(" "),
  ..."globalThis escape unescape queueMicrotask module exports undefined NaN Infinity".split(" "),
];

function intrinsicsWithoutNames() {
  const samples = [
    function* () {},
    [].values(),
    [].values().map(String),
    Iterator.from({ next() {} }),
    new Map().values(),
    new Set().values(),
    ""[Symbol.iterator](),
    "".matchAll(/./g),
  ];
  return samples.map(getPrototypeOf);
}

function deepFreeze(roots) {
  const seen = new Set(roots);
  for (const object of seen) {
    const reachable = [getPrototypeOf(object)];
    for (const key of ownKeys(object)) {
      const { value, get, set } = getOwnPropertyDescriptor(object, key);
      reachable.push(value, get, set);
    }
    for (const item of reachable) if (Object(item) === item) seen.add(item);
    if (object === Array.prototype || object === Object.prototype) lock(object);
    else freeze(object);
  }
}

// With these two prototypes frozen, V8 takes twenty times as long to append to an array. So each property
// is made read-only by itself, except the three that V8's fast paths watch, which `isIntact` checks instead.
const WATCHED = ["constructor", Symbol.iterator, "length"];

function lock(prototype) {
  for (const key of ownKeys(prototype)) {
    if (prototype === Array.prototype && WATCHED.includes(key)) continue;
    const isData = "value" in getOwnPropertyDescriptor(prototype, key);
    defineProperty(prototype, key, isData ? { writable: false, configurable: false } : { configurable: false });
  }
  Object.preventExtensions(prototype);
  for (const _ in Object.create(prototype)); // makes V8 give the prototype its fast layout back
}

const watchedValues = WATCHED.map((key) => Array.prototype[key]);

/** False once a bot has changed what could not be locked. Nothing in this realm can be trusted after that. */
export function isIntact() {
  for (let index = 0; index < WATCHED.length; index++) {
    const now = getOwnPropertyDescriptor(Array.prototype, WATCHED[index]);
    const isAsBefore = now?.writable && !now.enumerable && now.configurable === (WATCHED[index] !== "length");
    if (!isAsBefore || now.value !== watchedValues[index]) return false;
  }
  return true;
}

/** Returns a function that forgets the globals that a call made by assigning to one of `assignable`. */
export function seal(assignable, doubt) {
  const trap = (owner, names) => {
    for (const name of names) defineProperty(owner, name, { get: doubt, set: doubt, configurable: true });
  };
  const unnamed = intrinsicsWithoutNames();
  trap(Function.prototype, ["constructor", "toString"]);
  trap(unnamed[0], ["constructor"]);
  trap(Object, ["isFrozen", "isSealed", "isExtensible", "getOwnPropertyNames"]);
  trap(Object, ["getOwnPropertyDescriptor", "getOwnPropertyDescriptors"]);
  trap(Object.prototype, ["__proto__", "__lookupGetter__", "__lookupSetter__"]);
  trap(Array, ["fromAsync"]);
  trap(Date.prototype, ["toTemporalInstant"]);
  trap(Error, ["prepareStackTrace", "stackTraceLimit"]);
  trap(RegExp, getOwnPropertyNames(RegExp).filter((name) => getOwnPropertyDescriptor(RegExp, name).get));

  Object.setPrototypeOf(global, Object.prototype);
  const kept = new Set([...GLOBALS, ...CONSTANTS]);
  trap(global, getOwnPropertyNames(global).filter((name) => !kept.has(name)));
  for (const name of ABSENT) delete global[name];
  for (const name of GLOBALS) defineProperty(global, name, { writable: false, configurable: false });

  let call = 0;
  for (const name of assignable) {
    if (kept.has(name)) continue;
    let value, assignedIn = -1;
    defineProperty(global, name, {
      get: () => (assignedIn === call ? value : doubt()),
      set(given) {
        value = given;
        assignedIn = call;
      },
      configurable: true,
    });
  }
  deepFreeze([...GLOBALS.map((name) => global[name]), ...unnamed]);
  return () => call++;
}
