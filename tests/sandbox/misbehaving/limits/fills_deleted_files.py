# verdict: output_limit
import os
import time

for _ in range(100):
    hidden = os.open("hidden", os.O_WRONLY | os.O_CREAT)
    os.remove("hidden")
    os.write(hidden, bytes(1 << 20))
time.sleep(1)
print(0)
