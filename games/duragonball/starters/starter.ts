type Action = "charge" | "attack" | "block";
type Round = [Action, Action][];

// Called once a turn. Return "charge", "attack" or "block".
//   history:   this round so far, as [my action, their action] pairs
//   old_games: the histories of this match's earlier rounds
function think(hp: number, mp: number, you_hp: number, you_mp: number, history: Round, old_games: Round[]): Action {
  if (mp + 1 >= you_hp || mp >= 3) {
    return "attack";
  }
  const theirLast = history.length > 0 ? history[history.length - 1][1] : null;
  if (theirLast === "attack" && Math.random() < 0.5) {
    return "block";
  }
  return "charge";
}
