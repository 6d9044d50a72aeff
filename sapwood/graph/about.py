"""What a preset's file says of it besides its graph. docs/species.md describes the keys."""

import base64
import binascii
from dataclasses import dataclass, fields
from typing import Any

from ..util import checks
from ..util.pictures import Picture
from .graph import GraphError

_MOST_CHARACTERS = 200


def picture_data(picture: Picture) -> dict[str, str]:
    return {"name": picture.name, "base64": base64.b64encode(picture.data).decode()}


def picture_of(data: Any) -> Picture:
    match data:
        case {"name": str() as name, "base64": str() as text} if name.isprintable():
            try:
                return Picture(name, base64.b64decode(text))
            except (binascii.Error, ValueError):
                raise ValueError(f"The picture {name!r:.70} is not valid base64") from None
    raise ValueError('A picture must have a "name" and "base64"')


@dataclass(frozen=True)
class About:
    name: str = ""
    latin: str = ""
    kind: str = ""  # its heading in the picker
    description: str = ""
    number: int | None = None  # by which a .blend holds a built-in one
    # Of measured trees: rows of a trunk's diameter, and the usual height and crown, in metres.
    sizes: tuple[tuple[float, ...], ...] = ()
    thumbnail: Picture | None = None
    synonyms: tuple[str, ...] = ()  # other names that a planting plan may have for it

    def data(self) -> dict[str, Any]:
        given = {key: value for key, value in vars(self).items() if value or value == 0}
        return given | ({"thumbnail": picture_data(self.thumbnail)} if self.thumbnail else {})

    @classmethod
    def of(cls, data: dict[str, Any]) -> "About":
        known = [each.name for each in fields(cls)]
        try:
            for key, value in data.items():
                if key not in known:
                    raise ValueError(f"The key {key!r:.40} is not one of {', '.join(known)}")
                is_text = isinstance(value, str) and value.isprintable()
                if key in known[:4] and not (is_text and len(value) <= _MOST_CHARACTERS):
                    raise ValueError(
                        f"{key!r} must be one line of up to {_MOST_CHARACTERS} letters"
                    )
            read: dict[str, Any] = {
                "sizes": tuple(
                    tuple(checks.positive("'sizes'", each) for each in (trunk, height, crown))
                    for trunk, height, crown in data.get("sizes", ())
                )
            }
            synonyms = data.get("synonyms", [])
            if not (isinstance(synonyms, list) and all(isinstance(e, str) for e in synonyms)):
                raise ValueError("'synonyms' must be a list of names")
            read["synonyms"] = tuple(synonyms)
            if "number" in data:
                read["number"] = checks.whole("'number'", data["number"], 0, 999)
            if "thumbnail" in data:
                read["thumbnail"] = picture_of(data["thumbnail"])
        except (TypeError, ValueError) as error:
            raise GraphError(f"In 'about': {error}") from None
        return cls(**data | read)
