"""How a contest key is declared, read and written. The keys themselves are in `judge.contests.config`.

A key is one annotated field of a struct. The file's reader, the desk's form, previews, the API and
docs/contest-keys.md all follow from that field:

    locale: Annotated[Literal["en", "ko"], Key("Language", "Of the public pages.", is_public=True)] = "en"

| The field's type                     | In the form                   |
| ------------------------------------ | ----------------------------- |
| `bool`                               | A checkbox                    |
| `int`, `float`, `datetime`, `str`    | An input of that kind         |
| `str` of over 1,000 characters       | A box of many lines           |
| `Literal`                            | A menu                        |
| A tuple of a `Literal`               | A checkbox for each choice    |
| A tuple of numbers                   | An input, with commas         |
| Any other tuple                      | A box with an item to a line  |
| A struct of keys, or a tuple of them | The fields of those keys      |
| `dict`                               | A box of TOML                 |

declaring.py   what a key can say of itself
refusals.py    errors that carry their key, and how all of them are gathered
edit_rules.py  when a key may still be edited
reading.py     from a file's values to a checked struct
writing.py     and back
"""
