import io

from tests.world import text_of

DESK = "/contests/cup/desk"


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
