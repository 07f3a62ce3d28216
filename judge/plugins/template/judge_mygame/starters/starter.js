// Called after each roll. Return "roll" or "hold".
function think(pot, score, rivals, turns_left) {
  return pot >= 10 ? "hold" : "roll";
}
