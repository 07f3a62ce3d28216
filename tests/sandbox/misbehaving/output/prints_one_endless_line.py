# verdict: output_limit
while True:
    print("1" * 10_000, end="")
