"""Calls a stranger's `think` function, with nothing kept from one call to the next.

Each bot has up to two hosts, both confined processes that stay alive for many matches:

- The *reference* host takes one call at a time, on its own clock. In JavaScript it makes a new V8
  context for each. Every failure that is reported comes from here.
- The *fast* host takes the calls of many matches in one exchange, and is sent only what is new in their
  histories. It can answer a call or pass it on, and nothing else: whatever throws, is slow, or might
  behave differently there is asked again of the reference host, with a full clock.

So speed can never cost a bot a move. The wire format is lines of JSON:

    to a host    first [source, PARAMS]; then [[slot, seed, args, [start, items, ...]], ...]
    from a host  [values, [[index, log, problem, message, line], ...]]

A `slot` names the match whose histories the host keeps; each is cut to `start` and extended by `items`.
"""

from sandbox.think.bot import LANGUAGES, Conversation, ThinkBot, ThinkCall, host_launch
from sandbox.think.pyhost.modules import MODULES as PYTHON_MODULES

__all__ = ["LANGUAGES", "PYTHON_MODULES", "Conversation", "ThinkBot", "ThinkCall", "host_launch"]
