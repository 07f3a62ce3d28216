// Tosses a coin, and sells any of its lands.
function think(question, land, { me, owner }) {
  const own = [...owner.keys()].filter((each) => owner[each] === me);
  return question === "sell" ? own[Math.floor(Math.random() * own.length)] : Math.random() < 0.5;
}
