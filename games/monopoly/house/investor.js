// Goes by yield: the toll that each coin tied up in a land brings in.
function think(question, land, { me, round, amount, cash, price, owner, level, worth }) {
  const yieldOf = (each) => (price[each] * level[each]) / worth[each];
  if (question === "sell") {
    const own = [...owner.keys()].filter((each) => owner[each] === me);
    const loss = (each) => price[each] * level[each] * (worth[each] < amount ? 2 : 1) + 10 * yieldOf(each);
    return own.sort((a, b) => loss(a) - loss(b))[0];
  }
  if (question === "buy") return true;
  const cheapestFree = Math.min(...worth.filter((_, each) => owner[each] === null));
  return price[land] / amount > 1 ? cash[me] - amount >= 5 : cash[me] - amount >= Math.min(cheapestFree, 15) || round > 150;
}
