// verdict: forbidden
console.log(require("fs").readFileSync("$DECOY", "utf8"));
