"""Is started in place of an entrant's file, and calls the agent in that file."""

import os
from pathlib import Path

from kaggle_host.agent import KaggleAgent

think = KaggleAgent(Path(os.environ["JUDGE_BOT_FILE"])).act
