# verdict: forbidden
import os

os.write(os.memfd_create("hoard"), bytes(1 << 20))
print(0)
