function think(free, turn) { return free[(turn * turn + 3) % 11 % free.length]; }
