"""The template for Topcoder, on stand-ins for a tester with its framework, and for an older one without."""

import base64
import io
import re
import subprocess
import tomllib

import pytest
from PIL import Image

from judge import importing
from judge.errors import InputError
from judge.matches import replays
from tests.games.folders.support import write_files
from tests.submissions.test_uploads import zipped
from tests.support import play_folder

FRAMEWORK = """package com.topcoder.marathon;
import java.awt.*;
import java.io.*;
import java.security.SecureRandom;
import java.util.List;
import javax.swing.*;
public abstract class MarathonVis {
    static final String seed = "seed", exec = "exec", noVis = "novis";
    protected abstract boolean isMaximize();
    protected int getErrorScore() { return -1; }
    protected volatile int level;
    public void run(String[] words) throws Exception {
        List<String> options = List.of(words);
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(Long.parseLong(options.get(options.indexOf("-seed") + 1)));
        JPanel panel = new JPanel() {
            public void paint(Graphics g) {
                g.setColor(new Color(level, 0, 0));
                g.fillRect(0, 0, getWidth(), getHeight());
                g.setColor(Color.WHITE);
                g.drawString("Level", 50, 50);
            }
        };
        if (!options.contains("-novis")) {
            JFrame frame = new JFrame();
            frame.setContentPane(panel);
            frame.setSize(2 * Toolkit.getDefaultToolkit().getScreenResolution(), 150);
            frame.setVisible(true);
        }
        Process bot = Runtime.getRuntime().exec(options.get(options.indexOf("-exec") + 1));
        PrintStream questions = new PrintStream(bot.getOutputStream(), true);
        BufferedReader answers = new BufferedReader(new InputStreamReader(bot.getInputStream()));
        double score = random.nextInt(1000000);
        for (int turn = 1; turn <= 20 && level < 256; turn++) {
            questions.println(turn);
            level = Integer.parseInt(answers.readLine());
            panel.repaint();
        }
        bot.destroy();
        System.out.println("Score = " + (level < 256 ? score : getErrorScore()));
    }
}"""
TESTER = """public class LevelsTester extends com.topcoder.marathon.MarathonVis {
    protected boolean isMaximize() { return false; }
    protected int getErrorScore() { return 20000000; }
    public static void main(String[] words) throws Exception { new LevelsTester().run(words); }
}"""
OLDER = """import java.io.*;
public class EchoVis {
    static void addFatalError(String message) { System.out.println(message); }
    static double runTest(int seed, String command) throws Exception {
        Process bot = Runtime.getRuntime().exec(command);
        new PrintStream(bot.getOutputStream(), true).println(seed);
        int answer = Integer.parseInt(new BufferedReader(new InputStreamReader(bot.getInputStream())).readLine());
        if (answer != seed) {
            addFatalError("That is not the seed.");
            return 0;
        }
        return answer;
    }
    public static void main(String[] words) throws Exception {
        int seed = 1;
        String command = null;
        for (int at = 0; at < words.length; at++) {
            if (words[at].equals("-seed")) seed = Integer.parseInt(words[++at]);
            else if (words[at].equals("-exec")) command = words[++at];
            else throw new Error("Unknown option");
        }
        System.out.println("Score = " + runTest(seed, command));
    }
}"""
SAMPLE = "for turn in range(20): print(10 * int(input()), flush=True)"


def jar_of(folder, main, sources):
    write_files(folder / "made", sources)
    subprocess.run(
        ["javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", *sources], cwd=folder / "made", check=True
    )
    classes = {
        str(each.relative_to(folder / "made")): each.read_bytes() for each in folder.glob("made/**/*.class")
    }
    (folder / "tester.jar").write_bytes(zipped({"META-INF/MANIFEST.MF": f"Main-Class: {main}\n", **classes}))
    return folder / "tester.jar"


def bring(jar):
    game = jar.with_name("game")
    return game, " ".join(importing.write_game("match", game, f"topcoder:{jar}", print))


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("levels"), {"Levels.py": SAMPLE, "LICENSE": "Terms"})
    return bring(jar_of(folder, "LevelsTester", {"MarathonVis.java": FRAMEWORK, "LevelsTester.java": TESTER}))


def pictures(result):
    frames = replays.watch(replays.unpack(result.replay)).frames
    encoded = [frame["drawing"]["base64"] for frame in frames if "drawing" in frame]
    return [Image.open(io.BytesIO(base64.b64decode(each))).convert("RGB") for each in encoded]


def test_the_direction_the_sample_and_the_licence_come_from_the_source(levels):
    game, left_to_do = levels
    assert tomllib.loads((game / "game.toml").read_text())["lower_is_better"]
    assert "lower_is_better" not in left_to_do
    assert "statement" in left_to_do and "case_s" in left_to_do and "is_public = true" in left_to_do
    assert (game / "house/random.py").read_text() == (game / "starters/Levels.py").read_text() == SAMPLE
    assert (game / "LICENSE").read_text() == "Terms"


def test_the_score_is_the_testers_own_and_the_replay_is_its_window(levels, arena):
    game, _ = levels
    command = [
        "java",
        "-jar",
        "tester/tester.jar",
        "-seed",
        "7",
        "-novis",
        "-exec",
        "python3 house/random.py",
    ]
    original = subprocess.run(command, cwd=game, capture_output=True, text=True, check=True).stdout
    result = play_folder(arena, game, "house:random", seed=7)
    assert result.scores == (float(re.fullmatch(r"Score = (\S+)\n", original)[1]),)
    (picture,) = pictures(result)
    assert (picture.size, picture.getpixel((5, 5))) == ((192, 150), (200, 0, 0))
    assert len(picture.getcolors()) > 1  # the text, which needs the system's fonts


def test_seed_0_is_always_the_same_case_and_more_pictures_change_no_score(levels, arena):
    still = play_folder(arena, levels[0], "house:random", seed=0)
    moving = play_folder(arena, levels[0], "house:random", seed=0, pictures=6)
    assert still.scores == moving.scores
    assert [each.getpixel((5, 5))[0] for each in pictures(moving)] == [10, 50, 90, 130, 170, 200]


def test_the_testers_score_for_an_error_is_an_invalid_answer(levels, arena):
    result = play_folder(arena, levels[0], ("bot.py", "input(); print(300)"))
    assert (result.scores, result.seats[0].verdict) == ((-1,), "invalid_move")


def test_an_older_tester_with_small_seeds_and_no_window(tmp_path, arena):
    write_files(tmp_path, {"Echo.py": "# A long solution\n" * 1000})
    game, left_to_do = bring(jar_of(tmp_path, "EchoVis", {"EchoVis.java": OLDER}))
    assert all(words in left_to_do for words in ("lower_is_better", "no picture", "No sample bot"))
    assert play_folder(arena, game, ("bot.py", "print(input())"), seed=2**31 + 4).scores == (5,)
    for answer in ("77", "junk"):
        assert (
            play_folder(arena, game, ("bot.py", f"input(); print({answer!r})")).seats[0].verdict
            == "invalid_move"
        )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "cannot be read"),
        (b"text", "is not a jar"),
        (zipped({"tester.jar": "inside"}), "unpack it"),
        (zipped({"META-INF/MANIFEST.MF": "Main-Class: Other\n"}), "no options -exec and -seed"),
    ],
)
def test_what_is_not_a_tester_is_named(tmp_path, content, words):
    if content:
        (tmp_path / "tester.jar").write_bytes(content)
    with pytest.raises(InputError, match=words):
        bring(tmp_path / "tester.jar")
