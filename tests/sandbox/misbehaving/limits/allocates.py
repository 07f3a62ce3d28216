# verdict: memory
kept = [bytearray(b"x") * 10**7 for _ in range(100)]
print(0)
