# verdict: ok
import sys

for _ in range(2000):
    print("x" * 10_000, file=sys.stderr)
print(0)
