# verdict: crash
import os

os.kill(os.getpid(), 9)
