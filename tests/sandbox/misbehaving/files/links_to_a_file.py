# verdict: forbidden
import os

os.link("$DECOY", "mine")
