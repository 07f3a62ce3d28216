// Picks any action with equal chance.
function think() {
  return ["charge", "attack", "block"][Math.floor(Math.random() * 3)];
}
