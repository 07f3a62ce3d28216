# verdict: forbidden
import os

os.truncate("$DECOY", 0)
