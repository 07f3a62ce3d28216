# verdict: output_limit
while True:
    print("\n" * 10_000)
