// Never stops attacking, so nobody can charge in peace.
function think() {
  return "attack";
}
