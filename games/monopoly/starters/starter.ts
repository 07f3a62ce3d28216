type Question = "buy" | "upgrade" | "sell";
interface State { me: number; cash: number[]; amount: number } // the rules list its other keys

// question is "buy", "upgrade" or "sell". Return true or false; to "sell", true or the number of a land of yours.
function think(question: Question, land: number, state: State): boolean | number {
  if (question === "sell") {
    return true; // the cheapest
  }
  const left = state.cash[state.me] - state.amount;
  return question === "buy" || left >= 20;
}
