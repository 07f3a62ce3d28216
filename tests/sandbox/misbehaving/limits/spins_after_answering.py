# verdict: ok
print(0)
while True:
    pass
