# verdict: output_limit
import time

for number in range(100):
    with open(f"log{number}", "wb") as file:
        file.write(bytes(1 << 20))
time.sleep(1)
print(0)
