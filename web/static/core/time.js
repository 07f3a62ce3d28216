export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whole seconds as a countdown shows them, such as "2 days, 03:00:59". */
export function countdownText(left) {
  const days = Math.floor(left / 86400);
  const clock = [(left / 3600) % 24, (left / 60) % 60, left % 60].map((part) =>
    String(Math.floor(part)).padStart(2, "0")
  );
  return `${days ? `${days} ${days === 1 ? "day" : "days"}, ` : ""}${clock.join(":")}`;
}
