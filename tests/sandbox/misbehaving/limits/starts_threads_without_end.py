# verdict: forbidden
import threading
import time

for _ in range(1000):
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()
print(0)
