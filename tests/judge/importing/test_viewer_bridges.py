"""The templates' viewer.js, in a real browser, against stand-ins for the pages that they drive."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from judge import importing
from judge.importing.codingame.viewer import write_viewer
from judge.importing.game_draft import GameDraft
from tests.drawing import open_replay, page_of, seek, viewer_of

# Like Kaggle's, it starts to listen late, puts names into markup, and has controls unless it is told otherwise.
KAGGLES_PAGE = """<output></output><button>Play</button><script type="module">
const { steps, info } = kaggle.environment;
setTimeout(() => addEventListener("message", ({ data }) => {
  const seen = steps[data.step].map((state) => Object.values(state.observation).join(" "));
  const result = data.step === steps.length - 1 ? "over" : "on";
  document.querySelector("output").innerHTML = `${info.TeamNames[0]}: ${seen.join(", ")}: ${result}`;
  document.querySelector("button").hidden = data.parentHandlesUi;
  parent.postMessage({ playing: false }, "*");
}), 300);
</script>"""
KAGGLES_FRAMES = [
    {
        "environment": {"name": "dots", "info": {}},
        "step": [
            {"status": "ACTIVE", "observation": {"board": [0, 0], "mark": 1}},
            {"status": "INACTIVE", "observation": {"mark": 2}},
        ],
    },
    {"changes": {"0": {"observation": {"board": {"1": [1]}}}}},
    {"changes": {"0": {"status": ["DONE"], "observation": {"board": [[2, 1]]}}, "1": {"status": ["DONE"]}}},
]
SDKS_DRAWER = """import { assets } from '../assets.js'
import { demo } from '../demo.js'
export class Drawer {
  static playerColors = ['#ff0000']
  init (canvas) {
    $(canvas).off('wheel')
    fetch(assets.baseUrl + assets.sprites[0]).then(answer => answer.json()).then(sheet => { this.sheet = sheet })
  }
  isReady () { return Boolean(this.sheet) }
  initFrames (frames, agents) { Object.assign(this, { frames, agents }) }
  update (index, progress) {
    const facts = [PIXI, demo, this.sheet.meta.image, Object.keys(assets.images), this.agents[1].name]
    document.body.dataset.drawn = `${facts.join(' ')}: ${this.frames[index][0]} at ${progress}`
  }
}"""
SDKS_FILES = {
    "config.js": b"",
    "core/Drawer.js": SDKS_DRAWER.encode(),
    "lib/pixi6.js": b"var PIXI = 6",
    "player.html": b"The runner's own page",
    "assets/sheet.json": json.dumps({"meta": {"image": "sheet.png"}}).encode(),
    "assets/sheet.png": b"",
    "assets/art/sky.jpg": b"",
}


@pytest.mark.parametrize(("count", "at_the_end"), [(3, "2,1 1, 2,1 2: over"), (2, "0,1 1, 0,1 2: on")])
def test_kaggles_page_follows_the_player_and_ends_only_with_the_match(new_page, tmp_path, count, at_the_end):
    shutil.copy(Path(importing.__file__).parent / "kaggle/files/viewer.js", tmp_path)
    (tmp_path / "viewer.html").write_text(KAGGLES_PAGE)
    page = open_replay(new_page(), tmp_path, {"frames": KAGGLES_FRAMES[:count], "names": ["<i>Ada", "Bob"]})
    expect(page_of(page).locator("output")).to_have_text("‹i›Ada: 0,0 1, 0,0 2: on")
    expect(page_of(page).locator("button")).to_be_hidden()
    seek(page, count - 1)
    expect(page_of(page).locator("output")).to_have_text(f"‹i›Ada: {at_the_end}")


def test_a_hidden_seat_is_not_drawn_with_the_watchers_secrets(new_page, tmp_path):
    shutil.copy(Path(importing.__file__).parent / "kaggle/files/viewer.js", tmp_path)
    (tmp_path / "viewer.html").write_text(KAGGLES_PAGE)
    step = [{"action": 1, "observation": {"card": "ace"}}, {"action": None, "observation": {}}]
    page = open_replay(new_page(), tmp_path, {"frames": [KAGGLES_FRAMES[0] | {"step": step}]})
    expect(page_of(page).locator("output")).to_have_text("Ada: ace, : over")


def test_the_sdks_viewer_has_its_assets_and_follows_the_player(new_page, tmp_path):
    assert write_viewer(GameDraft("dots", tmp_path, print), SDKS_FILES)
    assert not (tmp_path / "viewer/player.html").exists()
    frames = [{"view": 'KEY_FRAME 0\n{"frame": {}}'}, {"view": "KEY_FRAME 2\n{}"}, {"caption": "{0} wins."}]
    page = open_replay(new_page(), tmp_path, {"frames": frames})
    for index, view in [(0, 0), (2, 2)]:
        seek(page, index)
        drawn = f"6  sheet.png art/sky.jpg Bob: KEY_FRAME {view} at 1"
        expect(page_of(page).locator("body")).to_have_attribute("data-drawn", drawn)
    expect(page.locator(".player-caption")).to_have_text("Ada wins.")
    expect(viewer_of(page).locator(".seat-legend")).to_be_hidden()


@pytest.mark.parametrize(("missing", "words"), [("lib/pixi6.js", "runner jar"), ("config.js", "no viewer")])
def test_a_jar_without_a_whole_viewer_says_what_it_lacks(tmp_path, missing, words):
    draft = GameDraft("dots", tmp_path, print)
    assert not write_viewer(draft, {name: data for name, data in SDKS_FILES.items() if name != missing})
    assert words in draft.left_to_do[0] and not list(tmp_path.iterdir())
