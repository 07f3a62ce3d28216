// Charges up to 4 mp, then spends all of it in a run of attacks.
function think(hp, mp, you_hp, you_mp, history) {
  const spending = mp > 0 && history.at(-1)[0] === "attack";
  return spending || mp >= 4 ? "attack" : "charge";
}
