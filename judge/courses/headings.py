"""The words by which a table's headings name a person's details, in the usual languages of courses."""

import re
from typing import Literal, TypeAlias

from judge.text.names import name_key

Detail: TypeAlias = Literal["email", "name", "first", "last", "id", "team"]
Meaning: TypeAlias = Detail | Literal["login", "group", "other"]

DETAILS: dict[Detail, str] = {
    "email": "Address or login",
    "name": "Whole name",
    "first": "First name",
    "last": "Last name",
    "id": "Id",
    "team": "Team",
}

# Without spaces or punctuation. Of several in one file, the earliest here is read.
_WORDS: dict[Meaning, str] = {
    "email": """email emailaddress mail mailaddress studentemail primaryemail emailadresse courriel
        adressedecourriel correo correoelectrónico direccióndecorreo endereçodeemail indirizzoemail emailadres
        メールアドレス 이메일 이메일주소 电子邮件 电子邮件地址 邮箱 адресэлектроннойпочты""",
    "login": """sisloginid loginid login username netid userprincipalname benutzername anmeldename
        nomdutilisateur nombredeusuario nomedeusuário nomeutente gebruikersnaam
        ユーザ名 사용자이름 아이디 用户名 логин""",
    "name": """name fullname studentname student displayname vollständigername nomcomplet nombrecompleto
        nomecompleto naam 氏名 성명 姓名 фио""",
    "first": """firstname givenname first forename vorname prénom nombre nome voornaam imię förnamn fornavn
        etunimi ad 名 이름 名字 имя""",
    "last": """lastname surname familyname last nachname nomdefamille nom apellidos apellido sobrenome apelido
        cognome achternaam nazwisko efternamn etternavn sukunimi soyad 姓 성 姓氏 фамилия""",
    "id": """studentid studentnumber studentno idnumber sisuserid sisid orgdefinedid matriculationnumber
        matrikelnummer idnummer numérodidentification númerodeid númerodeidentificação codiceidentificativo
        学籍番号 idナンバ 학번 学号 индивидуальныйномер userid id""",
    "team": "team teamname teamnumber teamid équipe equipo equipe チーム 팀 团队 команда",
    "group": """group groupname groups gruppe gruppen groupe groupes grupo grupos gruppo gruppi groep groepen
        grupa grupy グループ 그룹 모둠 小组 группа группы""",
    "other": """phone phonenumber mobile mobilephone telephone section sections department institution city
        country role status availability""",
}
_PLACES = {
    name_key(word): (meaning, place)
    for meaning, words in _WORDS.items()
    for place, word in enumerate(words.split())
}


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", name_key(heading[:200]))


def meaning_of(heading: str) -> Meaning | None:
    return _PLACES.get(heading_key(heading), (None, 0))[0]


def preference(heading: str) -> int:
    """Among headings of one meaning, the lowest is the one to read."""
    return _PLACES.get(heading_key(heading), (None, len(_PLACES)))[1]
