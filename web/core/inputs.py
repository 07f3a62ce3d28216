"""Reads every request into a typed struct, and refuses what is not understood.

A view declares its fields as a parameter called `given`, whose type is a msgspec struct. A view without one
takes no fields. They come from the query, and in a POST also from a form or a JSON object. An empty value
counts as left out, unless the field is text. A field that is not declared is refused, except in the query of
a page, where links gather keys such as `utm_source`.

`show_note` tells the visitor what had to be guessed in order to read an uploaded file.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Annotated, Any, TypeAlias, TypeVar

import msgspec
from flask import Flask, abort, flash, g, request
from msgspec import Meta, Struct, inspect
from werkzeug.datastructures import FileStorage, MultiDict

from judge.errors import InputError
from judge.text.validation import in_plain_words, unknown

StructT = TypeVar("StructT", bound=Struct)

Id: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
"""A row's id, or any other count that SQLite must hold."""

_MOST_NOTES = 3  # few are shown, since they travel in a cookie


class OtherFields(MultiDict[str, str]):
    """The type of a struct's field that takes all the undeclared ones, for a reader that checks them."""


class NoFields(Struct):
    pass


class FormMarks(Struct):
    """What a page's form may carry besides the fields of its view."""

    csrf_token: str = ""
    form_key: str = ""
    revision: Id | None = None  # of the contest, when a desk's page was loaded
    approved: str = ""  # the token of a preview that the organizer has confirmed
    look_again: bool = False  # the organizer has changed a choice on the preview, and does not confirm yet


class Onward(Struct):
    next: str = ""  # where the visitor was going before they had to sign in


class BoardChoice(Struct):
    board: Annotated[str, Meta(description="One of `boards`. Left out, the latest.")] = ""


_FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
_TRUTHS = {
    **dict.fromkeys(("1", "true", "yes", "on"), True),
    **dict.fromkeys(("0", "false", "no", "off"), False),
}


def install(app: Flask) -> None:
    """Makes every view of the app read its request first."""
    for name, view in app.view_functions.items():
        app.view_functions[name] = _reading_first(view)


def declared_by(view: Callable[..., Any]) -> type[Struct]:
    kind: type[Struct] = view.__annotations__.get("given", NoFields)
    return kind


def _reading_first(view: Callable[..., Any]) -> Callable[..., Any]:
    kind = declared_by(view)

    @wraps(view)
    def read_and_serve(**arguments: Any) -> Any:
        given = _read_all(kind)
        return view(**arguments) if kind is NoFields else view(**arguments, given=given)

    return read_and_serve


def read_part(kind: type[StructT]) -> StructT:
    """The fields that many views share, such as a page's number. All others are ignored."""
    return _convert(_sent(), kind)


def _read_all(kind: type[StructT]) -> StructT:
    sent = _sent()
    fields = _fields_of(kind)
    is_api = request.blueprint == "api"
    known = fields.keys() if is_api else fields.keys() | _fields_of(FormMarks).keys()
    others = [name for name in sent if name not in known]
    if collector := next((name for name, each in fields.items() if _is_a(each, OtherFields)), None):
        texts = [(name, value) for name in others for value in sent[name] if isinstance(value, str)]
        sent[collector] = [OtherFields(texts)]
    else:
        for name in others:
            if is_api or name not in request.args:
                raise unknown("field", name, fields) if fields else _takes_nothing(name)
    return _convert(sent, kind)


def _takes_nothing(name: str) -> InputError:
    return InputError(f"There is no field {name[:100]!r}. This address takes none.")


def _sent() -> dict[str, list[Any]]:
    """Every value of every field, by name."""
    sent: dict[str, list[Any]] = dict(request.args.lists())
    if request.method != "POST":
        return sent
    if request.is_json:
        return sent | {name: [value] for name, value in _json_object().items()}
    if request.content_length and request.mimetype not in _FORM_TYPES:
        raise InputError(f"A body of the type {request.mimetype[:100]!r} is not read. Send a form, or JSON.")
    sent |= request.form.lists()
    for name, files in request.files.lists():
        sent[name] = [each for each in files if _is_chosen(each)]
    return sent


def _json_object() -> dict[str, Any]:
    if request.max_form_memory_size and (request.content_length or 0) > request.max_form_memory_size:
        abort(413)
    try:
        return msgspec.json.decode(request.get_data() or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body must be a JSON object: {error}.") from error


def _is_chosen(file: FileStorage) -> bool:
    """Whether a file was chosen.

    A browser sends a part with no name and no content for a file that was not chosen.
    """
    has_content = bool(file.stream.read(1))
    file.stream.seek(0)
    return bool(file.filename) or has_content


@cache
def _fields_of(kind: type[Struct]) -> dict[str, inspect.Field]:
    info = inspect.type_info(kind)
    assert isinstance(info, inspect.StructType)
    return {field.encode_name: field for field in info.fields}


def _bare(kind: inspect.Type) -> inspect.Type:
    """A type without its description, and without None as an alternative."""
    if isinstance(kind, inspect.Metadata):
        return _bare(kind.type)
    if isinstance(kind, inspect.UnionType):
        return _bare(next(each for each in kind.types if not isinstance(each, inspect.NoneType)))
    return kind


def _is_a(field: inspect.Field, own_class: type) -> bool:
    kind = _bare(field.type)
    return isinstance(kind, inspect.CustomType) and kind.cls is own_class


def _convert(sent: dict[str, list[Any]], kind: type[StructT]) -> StructT:
    values = {}
    for name, field in _fields_of(kind).items():
        value = _value_of(field, sent.get(name, []))
        if value is not None:
            values[name] = value
        elif field.required:
            raise InputError(f"The field {name!r} is missing.")
    try:
        return msgspec.convert(values, kind, strict=False)
    except msgspec.ValidationError as error:
        complaint, _, path = str(error).partition(" - at `$.")
        name = path.rstrip("`").partition("[")[0]
        wrong = "a file" if isinstance(values[name], FileStorage) else f"{values[name]!r:.100}"
        raise InputError(f"The field {name!r} {in_plain_words(complaint)}, not {wrong}.") from error


def _value_of(field: inspect.Field, sent: list[Any]) -> Any:
    """A field's value, ready for msgspec, or None if it was left out."""
    name = field.encode_name
    kind = _bare(field.type)
    if isinstance(kind, inspect.ListType):
        is_json_list = len(sent) == 1 and isinstance(sent[0], list)
        return sent[0] if is_json_list else sent or None
    if any(each != sent[0] for each in sent):
        raise InputError(f"The field {name!r} is given more than once, with different values.")
    value = sent[0] if sent else None
    if value is None or isinstance(kind, inspect.StrType):
        return value
    if isinstance(value, str) and not (value := value.strip()):
        return None
    if _is_a(field, FileStorage) and not isinstance(value, FileStorage):
        raise InputError(
            f"The field {name!r} must be a file, in a multipart form. With curl: -F {name}=@FILE"
        )
    if isinstance(kind, inspect.LiteralType) and value not in kind.values:
        raise unknown(f"value of {name!r} called", value, map(str, kind.values))
    if isinstance(kind, inspect.BoolType) and isinstance(value, str):
        return _TRUTHS.get(value.lower(), value)
    return value


def show_note(note: str) -> None:
    """Shows on the next page what had to be guessed about an uploaded file."""
    g.file_notes = g.get("file_notes", 0) + 1
    if g.file_notes <= _MOST_NOTES:
        flash(note, "warn")
    elif g.file_notes == _MOST_NOTES + 1:
        flash("Other files in it are not UTF-8 either. `judge check-game` names them all.", "warn")
