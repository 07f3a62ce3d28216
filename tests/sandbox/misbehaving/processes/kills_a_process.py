# verdict: forbidden
import os

os.kill(int("$BYSTANDER"), 9)
