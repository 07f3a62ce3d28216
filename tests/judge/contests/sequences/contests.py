"""The stages of each contest that the machine plays, and two sets of options for each format."""

LEAGUE = {"format": "league", "legs": 1}
KNOCKOUT = {"format": "knockout", "best_of": [1, 3]}
TABLES = {"format": "tables", "games": 2, "open_games": 1}
MARATHON = {"format": "marathon", "examples": 1, "provisional": 1, "system": 2}
SWISS = {"format": "swiss", "rounds": 3}
DOUBLE = {"format": "double_elimination", "best_of": [1]}
LADDER = {"format": "ladder", "margin": 500, "daily_games": 0, "games": 1}
GAUNTLET = {"format": "gauntlet", "games": 1}
CONTESTS = {
    "ladder": [LADDER],
    "ladder_of_two_bots-knockout": [LADDER | {"bots": 2, "daily_games": 1, "advance": 3}, KNOCKOUT],
    "gauntlet": [GAUNTLET],
    "swiss": [SWISS],
    "double_elimination": [DOUBLE],
    "swiss-double_elimination": [SWISS | {"advance": 3}, DOUBLE],
    "league": [LEAGUE],
    "knockout": [KNOCKOUT],
    "tables": [TABLES],
    "marathon": [MARATHON],
    "league-knockout": [LEAGUE | {"advance": 4}, KNOCKOUT | {"draw": "seeded"}],
    "knockout-league": [KNOCKOUT | {"advance": 3}, LEAGUE],
    "tables-automatic_knockout": [TABLES | {"advance": "60%"}, KNOCKOUT | {"automatic": True}],
    "marathon-open_marathon": [MARATHON | {"advance": 3}, MARATHON | {"open_days": 1}],
}
OPTIONS = {
    "ladder": ["margin = 500\ndaily_games = 0\ngames = 1", "margin = 500\ndaily_games = 0\ngames = 3"],
    "gauntlet": ["games = 1", "games = 2"],
    "swiss": ["rounds = 3", "rounds = 2\nlegs = 2"],
    "double_elimination": ['draw = "seeded"\nbest_of = [1]', "best_of = [1, 2]\nreset = false"],
    "league": ["legs = 1", "legs = 2"],
    "knockout": ['draw = "seeded"\nbest_of = [1, 3]', "best_of = [2]\nthird_place = false"],
    "tables": ["games = 2\nopen_games = 1", "games = 3\nopen_games = 1"],
    "marathon": ["examples = 1\nprovisional = 1\nsystem = 2", "examples = 1\nprovisional = 1\nsystem = 3"],
}
