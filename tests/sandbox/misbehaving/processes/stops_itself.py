# verdict: idle
import os
import signal

os.kill(os.getpid(), signal.SIGSTOP)
