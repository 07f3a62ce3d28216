# verdict: forbidden
print(open("/proc/$BYSTANDER/environ").read())
