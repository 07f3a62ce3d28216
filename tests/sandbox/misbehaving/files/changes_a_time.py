# verdict: forbidden
import os

os.utime("$DECOY", (0, 0))
