"""Pages and the JSON API, in a folder for each feature.

server.py      the HTTP server, which runs app.py
app.py         puts the features' routes together
monitoring.py  /healthz and the metrics

templates/ and static/ have the same folders as the Python.
"""
