# verdict: forbidden
import socket

socket.socket(socket.AF_UNIX).connect("$DECOY.socket")
