# verdict: memory
import mmap

mmap.mmap(-1, 1 << 29)
print(0)
