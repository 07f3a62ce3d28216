// Blocks to collect mp from attackers, and strikes back once it is ahead in mp.
function think(hp, mp, you_hp, you_mp, history) {
  if (mp > you_mp + 1) return "attack";
  const attackedLately = history.slice(-3).some(([, theirs]) => theirs === "attack");
  if (attackedLately || history.length === 0) return "block";
  return you_mp > mp ? "attack" : "charge";
}
