# verdict: forbidden
open("$DECOY.new", "w")
