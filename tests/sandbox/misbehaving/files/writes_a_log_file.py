# verdict: ok
import os
import tempfile

for path in ("debug.log", os.path.join(tempfile.gettempdir(), "more.log")):
    with open(path, "w") as file:
        print("thinking", file=file)
print(0)
