# verdict: ok
import os

assert "PATH" not in os.environ and "XDG_CACHE_HOME" not in os.environ
assert not any(os.path.exists(f"/proc/self/fd/{number}") for number in range(3, 1100))
print(0)
