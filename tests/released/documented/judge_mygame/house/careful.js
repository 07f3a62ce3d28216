// From 20 on, another roll loses more than it gains, on average.
function think(pot) {
  return pot >= 20 ? "hold" : "roll";
}
