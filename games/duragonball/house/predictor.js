// Learns what the opponent does in situations like the present one, from this round and the earlier
// ones, and plays the action that does best against that forecast.
const ACTIONS = ["charge", "attack", "block"];
const CHARGE = 0, ATTACK = 1, BLOCK = 2;
const MP_WORTH = 1.4; // in hp

function code(action) {
  return action === "attack" ? ATTACK : action === "block" ? BLOCK : CHARGE;
}

function mpAfter(mp, action, theirs) {
  if (theirs === ATTACK) return action === BLOCK ? mp + 1 : 0;
  return action === CHARGE ? mp + 1 : action === ATTACK ? Math.max(mp - 1, 0) : mp;
}

function damage(action, theirs, theirMp) {
  return theirs !== ATTACK ? 0 : action === BLOCK ? theirMp : theirMp + 1;
}

// Every past turn votes for what they did then. The more it resembles now, the more its vote weighs.
function forecast(rounds, now) {
  const votes = [0.1, 0.1, 0.1];
  for (const round of rounds) {
    let mp = 0, theirMp = 0, myLast = -1, theirLast = -1;
    for (let turn = 0; turn < round.length; turn++) {
      const mine = code(round[turn][0]), theirs = code(round[turn][1]);
      let weight = 0.01;
      if (theirLast === now.theirLast) weight *= 4;
      if (myLast === now.myLast) weight *= 4;
      if (theirMp === now.theirMp) weight *= 5;
      if (mp === now.mp) weight *= 3;
      if (turn === now.turn) weight *= 2;
      votes[theirs] += weight;
      mp = mpAfter(mp, mine, theirs);
      theirMp = mpAfter(theirMp, theirs, mine);
      myLast = mine;
      theirLast = theirs;
    }
  }
  return votes;
}

function think(hp, mp, you_hp, you_mp, history, old_games) {
  const last = history.at(-1);
  const votes = forecast([...old_games, history], {
    mp,
    theirMp: you_mp,
    myLast: last ? code(last[0]) : -1,
    theirLast: last ? code(last[1]) : -1,
    turn: history.length,
  });
  const values = [CHARGE, ATTACK, BLOCK].map((mine) => {
    let value = Math.random() * 0.01; // so that ties give nothing away
    for (const theirs of [CHARGE, ATTACK, BLOCK]) {
      const dealt = damage(theirs, mine, mp), taken = damage(mine, theirs, you_mp);
      const knockouts = (dealt >= you_hp ? 20 : 0) - (taken >= hp ? 20 : 0);
      const mpLead = mpAfter(mp, mine, theirs) - mpAfter(you_mp, theirs, mine);
      value += votes[theirs] * (dealt - taken + knockouts + MP_WORTH * mpLead);
    }
    return value;
  });
  return ACTIONS[values.indexOf(Math.max(...values))];
}
