// Says yes to everything, as the players of the original simulator do.
function think() {
  return true;
}
