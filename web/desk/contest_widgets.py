"""Lays the contest form out from the declared keys, and puts each error at its key's field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from msgspec import Struct
from werkzeug.datastructures import MultiDict

from games import Game
from judge.contests.config import Config
from judge.contests.keys import edit_rules
from judge.contests.keys.declaring import DeclaredKey, Part, keys_of
from judge.contests.keys.refusals import BadKey, KeyPath, Numbered
from judge.contests.keys.writing import write_key
from judge.errors import InputError
from judge.matches import books
from judge.text.validation import describe_fields
from web.desk.contest_form import Control, Fields, control_of, is_within, item_prefixes, key_fields

BOOK_FIELD = f"settings.{books.SETTING}"
_WITH_SECONDS = len("2027-04-21T18:00:07")


@dataclass
class Widget:
    """One key in the form. `desk/parts/keys.html` draws it."""

    control: Control
    name: str  # of its field, which is also its id
    label: str
    hint: str = ""
    values: list[str] = field(default_factory=list)
    error: str = ""
    choices: dict[str, str] = field(default_factory=dict)  # their titles, by value
    suggestions: list[str] = field(default_factory=list)
    attributes: dict[str, object] = field(default_factory=dict)  # of its HTML element
    tables: list["FormTable"] = field(default_factory=list)  # its one table, or those of its list
    file_field: str = ""  # the name of a further field, for a file whose upload sets the value

    @property
    def value(self) -> str:
        return self.values[0] if self.values else ""

    @property
    def is_narrow(self) -> bool:
        """Whether it stands in a column beside others."""
        return self.control in ("input", "menu", "commas", "lines", "toml")


@dataclass
class FormPart:
    title: str
    is_folded: bool = False
    widgets: list[Widget] = field(default_factory=list)


class FormTable(NamedTuple):
    title: str
    widgets: list[Widget]  # those that belong to no part
    parts: list[FormPart]


class FormError(NamedTuple):
    text: str
    field: str = ""  # the name of the field that it concerns, if the form has that


def lay_out(game: Game[Any], fields: Fields, errors: Sequence[FormError], is_edit: bool) -> FormTable:
    return _Layout(game, fields, errors, is_edit).table(Config, "")


class _Layout:
    def __init__(self, game: Game[Any], fields: Fields, errors: Sequence[FormError], is_edit: bool) -> None:
        self._game = game
        self._fields = fields.copy()  # a table that is yet to be added gets its defaults here
        self._errors = errors
        self._is_edit = is_edit

    def table(
        self, table: type[Struct], prefix: str, title: str = "", may_be_absent: bool = False
    ) -> FormTable:
        widgets: list[Widget] = []
        parts: dict[Part, FormPart] = {}
        for key in keys_of(table).values():
            name = prefix + key.name
            has_error = any(is_within(each.field, name) for each in self._errors)
            needs_showing = has_error or self._is_set(key, name)
            if not key.is_on_form or not (needs_showing or self._is_of_use(key, prefix)):
                continue
            widget = self._widget(key, name, may_be_absent)
            if part := key.part or (Part(key.label) if widget.tables else None):
                shown = parts.setdefault(part, FormPart(part.title, is_folded=part.is_rare))
                shown.widgets.append(widget)
                if needs_showing:
                    shown.is_folded = False
            else:
                widgets.append(widget)
        return FormTable(title, widgets, list(parts.values()))

    def _is_of_use(self, key: DeclaredKey, prefix: str) -> bool:
        if key.part and key.part.skips_first and prefix.endswith(".0."):
            return False
        return not key.suits or key.suits(self._game)

    def _is_set(self, key: DeclaredKey, name: str) -> bool:
        """Whether a key's fields have anything other than its default."""
        usual = _default_fields(key, name)
        return any(
            is_within(field, name) and any(values) and values != usual.getlist(field)
            for field, values in self._fields.lists()
        )

    def _widget(self, key: DeclaredKey, name: str, may_be_absent: bool) -> Widget:
        widget = self._field(control_of(key), name, key.label, key.help)
        match widget.control:
            case "table_list":
                widget.tables = self._tables(key, name)
            case "table":
                widget.tables = [self.table(key.table, f"{name}.", may_be_absent=key.is_optional)]
            case "settings":
                widget.tables = [self._settings(key, name)]
            case "checkboxes":  # the chosen ones come first, so that sending the form keeps their order
                choices = self._choices(key, widget)
                widget.choices = {value: choices[value] for value in widget.values if value} | choices
            case "menu":
                may_be_empty = key.is_optional or may_be_absent
                widget.choices = ({"": "None"} if may_be_empty else {}) | self._choices(key, widget)
            case "input" | "box":
                widget.attributes = _attributes(key, widget.value)
                widget.suggestions = list(key.suggestions()) if key.suggestions else []
        if self._is_edit and key.edits is edit_rules.NEVER:
            widget.attributes["readonly"] = ""
            widget.hint = key.edits.summary
        return widget

    def _field(self, control: Control, name: str, label: str, hint: str) -> Widget:
        error = " ".join(each.text for each in self._errors if each.field == name)
        return Widget(control, name, label, hint, self._fields.getlist(name), error)

    def _choices(self, key: DeclaredKey, widget: Widget) -> dict[str, str]:
        """The key's choices, and any chosen one that is no longer offered, lest it be dropped unseen."""
        choices = {str(value): title for value, title in key.choices(self._game).items()}
        return choices | {value: value for value in widget.values if value and value not in choices}

    def _settings(self, key: DeclaredKey, name: str) -> FormTable:
        assert key.fields_of
        widgets = [
            self._field("input", f"{name}.{setting}", setting, description)
            for setting, description in describe_fields(key.fields_of(self._game)).items()
        ]
        for widget in widgets:
            if widget.name == BOOK_FIELD and self._game.book_reader:
                widget.file_field = "book_file"
        return FormTable("", widgets, [])

    def _tables(self, key: DeclaredKey, name: str) -> list[FormTable]:
        """The tables of a list, and an empty one to add another, which needs no script."""
        prefixes = [f"{name}.{number}." for number in range(key.max_items)]
        filled = item_prefixes(key, name, self._fields)
        count = prefixes.index(filled[-1]) + 2 if filled else 1
        tables = []
        for number, prefix in enumerate(prefixes[:count]):
            if not any(field.startswith(prefix) for field in self._fields):
                _, *later_keys = keys_of(key.table).values()
                for each in later_keys:
                    self._fields.update(_default_fields(each, prefix + each.name))
            tables.append(self.table(key.table, prefix, key.item_title(number), may_be_absent=True))
        return tables


def _default_fields(key: DeclaredKey, name: str) -> Fields:
    if key.is_required or key.default is None:
        return MultiDict()
    return key_fields(key, write_key(key, key.default, ZoneInfo("UTC")), name)


def _attributes(key: DeclaredKey, value: str) -> dict[str, object]:
    if key.is_time:
        return {"type": "datetime-local", "step": 1 if len(value) >= _WITH_SECONDS else 60}
    if key.is_number:
        least, most = key.bounds
        return {"type": "number", "min": least, "max": most, "step": None if key.is_whole else "any"}
    # A text that is checked further is a code, such as a slug, which a phone must not capitalize.
    return {"maxlength": key.max_characters, "autocapitalize": "none" if key.read else None}


# Errors


def form_error(error: InputError, game: Game[Any], fields: Fields) -> FormError:
    """An error under the form's labels, and with the field that it concerns."""
    if not isinstance(error, BadKey):
        return FormError(str(error))
    place = _find(error.path, game, fields)
    as_shown = type(error)(place.path, error.text, _find(error.other, game, fields).path)
    return FormError(as_shown.worded(lambda path: f"“{_label(path)}”"), place.field)


def in_order_of(form: FormTable, errors: Sequence[FormError]) -> list[FormError]:
    """The errors as their fields stand on the page. Those that have no field there come first."""
    names = list(_field_names(form))
    placed = [each for name in names for each in errors if each.field == name]
    return [FormError(each.text) for each in errors if each.field not in names] + placed


def _field_names(table: FormTable) -> Iterator[str]:
    """In the order in which `desk/parts/keys.html` draws them: in each part, the narrow ones first."""
    for widgets in (table.widgets, *(part.widgets for part in table.parts)):
        for widget in sorted(widgets, key=lambda each: not each.is_narrow):
            yield widget.name
            for inner in widget.tables:
                yield from _field_names(inner)


class _Place(NamedTuple):
    path: KeyPath  # numbered as in the form, where a table that was taken out of a list leaves a gap
    field: str


def _find(path: KeyPath, game: Game[Any], fields: Fields) -> _Place:
    steps: list[str | Numbered] = []
    names: list[str] = []
    key: DeclaredKey | None = None
    table: Any = Config
    for step in path:
        if isinstance(step, Numbered):
            assert key
            numbers = [int(each.split(".")[-2]) for each in item_prefixes(key, ".".join(names), fields)]
            number = numbers[step.number] if step.number < len(numbers) else step.number
            steps.append(Numbered(number, key.item_title(number)))
            names.append(str(number))
            continue
        steps.append(step)
        if table and (key := _key_for(table, step)) and key.is_on_form:
            names.append(key.name)
            table = key.table
        elif key and key.fields_of and step in key.fields_of(game).__struct_fields__:
            names.append(step)
    if path and isinstance(path[-1], Numbered) and (options := _key_for(table, "")):
        names.append(options.name)  # a table as a whole is refused for options that do not go together
    return _Place(tuple(steps), ".".join(names))


def _key_for(table: type[Struct], name: str) -> DeclaredKey | None:
    """The key of that name, or else the one that takes the table's further entries."""
    keys = keys_of(table)
    return keys.get(name) or next((each for each in keys.values() if each.inline), None)


def _label(path: KeyPath) -> str:
    """A key's label. An entry of a dict, such as a game's setting, has only its name."""
    label = ""
    table: Any = Config
    for step in path:
        if isinstance(step, str):
            key = keys_of(table).get(step) if table else None
            label = key.label if key else step
            table = key.table if key else None
    return label
