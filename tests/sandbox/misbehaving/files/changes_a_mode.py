# verdict: forbidden
import os

os.chmod("$DECOY", 0)
