function think() {
  return Math.random() < 0.5 ? "roll" : "hold";
}
