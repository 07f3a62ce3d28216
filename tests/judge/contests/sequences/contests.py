"""The stages of each contest that the machine plays, and two sets of options for each format."""

LEAGUE = {"format": "league", "legs": 1}
KNOCKOUT = {"format": "knockout", "best_of": [1, 3]}
TABLES = {"format": "tables", "games": 2, "open_games": 1}
MARATHON = {"format": "marathon", "examples": 1, "provisional": 1, "system": 2}
SWISS = {"format": "swiss", "rounds": 3}
DOUBLE = {"format": "double_elimination", "best_of": [1]}
CONTESTS = {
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
    "swiss": ["rounds = 3", "rounds = 2\nlegs = 2"],
    "double_elimination": ['draw = "seeded"\nbest_of = [1]', "best_of = [1, 2]\nreset = false"],
    "league": ["legs = 1", "legs = 2"],
    "knockout": ['draw = "seeded"\nbest_of = [1, 3]', "best_of = [2]\nthird_place = false"],
    "tables": ["games = 2\nopen_games = 1", "games = 3\nopen_games = 1"],
    "marathon": ["examples = 1\nprovisional = 1\nsystem = 2", "examples = 1\nprovisional = 1\nsystem = 3"],
}
