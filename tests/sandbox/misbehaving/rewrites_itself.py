# verdict: forbidden
open(__file__, "a").write("#")
