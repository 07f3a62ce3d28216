# verdict: invalid_move
import os

os.write(2, b"\xff\xfe\x00")
os.write(1, b"\xc3\x28\n")
