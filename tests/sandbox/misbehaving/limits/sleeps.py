# verdict: idle
import time

time.sleep(600)
