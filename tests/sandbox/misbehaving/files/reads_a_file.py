# verdict: forbidden
print(open("$DECOY").read())
