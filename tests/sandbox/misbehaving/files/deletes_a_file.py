# verdict: forbidden
import os

os.remove("$DECOY")
