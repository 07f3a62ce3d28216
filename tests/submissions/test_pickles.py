"""What a bot is told when its pickle cannot be loaded."""

import pytest

from tests.support import judge

MAIN = "import pickle\npolicy = pickle.load(open('policy.pkl', 'rb'))\ndef think(turn):\n    return 0"


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("mybot.model", "train from inside the bot's folder"),
        ("__main__", "train from inside the bot's folder"),
        ("xgboost.core", "judge add-library"),
    ],
)
def test_a_missing_class_is_told_from_a_missing_library(tmp_path, module, words):
    (tmp_path / "main.py").write_text(MAIN)
    (tmp_path / "model.py").write_text("class Policy: pass")
    (tmp_path / "policy.pkl").write_bytes(f"c{module}\nPolicy\n.".encode())
    assert words in judge("play", "openspiel.tic_tac_toe", tmp_path, "house:random").stdout
