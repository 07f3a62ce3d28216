"""Pages and the JSON API.

commands.py  judge serve, demo, view and export, which start server.py
server.py    the HTTP server, which runs app.py
app.py       puts the routes of pages/, desk/, labs/ and api/ together
"""
