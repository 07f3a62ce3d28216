// Buys all that it can, and upgrades only once nothing is left to buy.
function think(question, land, { owner }) {
  return question !== "upgrade" || !owner.includes(null);
}
