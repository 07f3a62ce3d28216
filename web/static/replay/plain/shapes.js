// The pieces of SVG that all pictures share.

export const CELL = 40; // in the drawing's units
const SEAT_COLORS = 6;
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };

export function shape(tag, className, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const path = (className, parts) => shape("path", className, { d: parts.join("") });
export const square = ({ x, y }, side) => `M${x - side / 2} ${y - side / 2}h${side}v${side}h${-side}z`;
export const circle = ({ x, y }, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
export const seatClass = (seat) =>
  `plain-seat-${(seat % SEAT_COLORS) + 1}${seat < 2 ? ` plain-${seat ? "white" : "black"}` : ""}`;

export const box = (className, { x, y, width, height }, radius = 0, more = {}) =>
  shape("rect", className, { x, y, width, height, rx: radius, ...more });

/** Text with its middle at a point. It is made smaller where it would be wider than `room`. */
export const words = (className, { x, y }, text, size, room = Infinity) =>
  shape("text", className, { x, y, "font-size": Math.min(size, room / (0.62 * [...String(text)].length)) }, text);

/** A die's pips, or its number if it has more than six. */
export function dieFace({ x, y }, side, face) {
  if (!Object.hasOwn(PIPS, face)) return words("plain-face", { x, y }, face, 0.6 * side, 0.9 * side);
  const step = 0.26 * side;
  const places = PIPS[face].map((at) => ({ x: x + ((at % 3) - 1) * step, y: y + (Math.floor(at / 3) - 1) * step }));
  return path("plain-face", places.map((place) => circle(place, 0.09 * side)));
}
