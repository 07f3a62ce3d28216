# verdict: forbidden
import os

os.fork()
