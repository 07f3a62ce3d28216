import io

from judge.courses.class_list_file import ClassList, ListChoices, open_table
from judge.store.places import ListHabits
from tests.world import text_of

DESK = "/contests/cup/desk"


def read(data, team_size=3, **choices):
    table = open_table(data.encode() if isinstance(data, str) else data)
    return ClassList(table, team_size, ListHabits(), ListChoices(**choices))


def import_list(world, text, status=302, **fields):
    file = (io.BytesIO(text.encode()), "class.csv")
    response = world.organizer.attempt(f"{DESK}/roster", file=file, **fields)
    assert response.status_code == status, text_of(response)
    return text_of(response)


def email(world, name):
    return world.person(name).user.email


def grades(world):
    return {each["email"]: each for each in world.organizer.get(f"{DESK}/grades.json").json["grades"]}


def invitation(person, **fields):
    person.do("/contests/cup/team/invite", **fields)
    return f"/contests/cup/invitations/{person.entrant().invitation}"
