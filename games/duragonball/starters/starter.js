// Called once a turn. Return "charge", "attack" or "block".
//   history:   this round so far, as [my action, their action] pairs
//   old_games: the histories of this match's earlier rounds
function think(hp, mp, you_hp, you_mp, history, old_games) {
  if (mp + 1 >= you_hp || mp >= 3) {
    return "attack";
  }
  const theirLast = history.length > 0 ? history[history.length - 1][1] : null;
  if (theirLast === "attack" && Math.random() < 0.5) {
    return "block";
  }
  return "charge";
}
