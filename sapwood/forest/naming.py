"""Finds the species that a planting schedule's names stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..graph import Graph
from ..graph.about import About
from ..stages import Trait
from ..util.arrays import Array, Ints

# Beyond this many, the rarest unknown names share one stand-in.
_MOST_STAND_INS = 12
# The presets that stand in for what is lower than this many metres, and for all else.
_LOW, _SHRUB, _TREE = 2.0, "BOX", "LIME"
_STAND_IN_COLOR = (0.55, 0.08, 0.45)
_CULTIVAR = re.compile(r"""['"`\u00b4\u2018-\u201e(\[].*|\b(cv|var|subsp|ssp|f)\..*""", re.S)
_FILLER = {"x", "sp", "spp", "species", "common", "european"}


class Entry(NamedTuple):
    """Of a site's list of species."""

    preset: str
    stands_for: str = ""  # the unknown name, if it is a stand-in

    def label(self, own: str) -> str:
        return f"{self.stands_for[:48]} (stand-in)" if self.stands_for else own


class Named(NamedTuple):
    entries: list[Entry]
    kinds: Ints  # by plant
    notes: list[str]  # one for each name that is not known, the commonest first


def _words(text: str) -> tuple[str, ...]:
    """Without accents. 'Maple, Norway' is put in order."""
    text = unicodedata.normalize("NFKD", " ".join(reversed(text.split(",", 1)))).casefold()
    words = re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", text))
    words = words[:-1] if words[-1:] == ["tree"] else words
    return tuple(each for each in words if each not in _FILLER)


def _plain(text: str) -> tuple[str, ...]:
    return _words(_CULTIVAR.sub("", text)) or _words(text)


class _Index:
    def __init__(self, species: Mapping[str, About]) -> None:
        self.heights = {
            key: e.sizes[len(e.sizes) // 2][1] if e.sizes else 0 for key, e in species.items()
        }
        self.exact: dict[tuple[str, ...], str] = {}
        self.genera: dict[str, list[str]] = {}
        self.last_words: dict[str, list[str]] = {}
        for key, about in species.items():
            for name in (about.name, about.latin, *about.synonyms):
                self.exact.setdefault(_words(name), key)
            single = (each.casefold() for each in about.synonyms if " " not in each)
            for word in _words(about.latin)[:1]:
                self.genera.setdefault(word, []).append(key)
            for word in {*_words(about.name)[-1:], *single}:
                self.last_words.setdefault(word, []).append(key)
        self.exact |= {_words(key): key for key in species if _words(key) not in self.exact}
        self.exact.pop((), None)

    def known(self, name: str) -> str | None:
        """A cultivar or an author may follow a name of several words."""
        plain, first = _plain(name), _plain(name.partition(",")[0])
        tries = (_words(name), plain, *(e[:n] for e in (plain, first) for n in (3, 2) if e[1:]))
        return next((self.exact[each] for each in tries if each in self.exact), None)

    def of_genus(self, name: str, height: float) -> str | None:
        """By a Latin name's first word, or an English one's last. The nearest in size wins."""
        genus, last = "".join(_plain(name.partition(",")[0])[:1]), "".join(_plain(name)[-1:])
        found = self.genera.get(genus) or self.last_words.get(last, [])
        wanted = 20 if np.isnan(height) else height
        return min(found, key=lambda key: abs(self.heights[key] - wanted), default=None)


def named(names: Sequence[tuple[str, ...]], heights: Array, species: Mapping[str, About]) -> Named:
    """Each plant has its names from several columns, and its height or NaN."""
    index, counts, tallest = _Index(species), Counter(names), dict[tuple[str, ...], float]()
    for own, height in zip(names, heights.tolist(), strict=True):
        tallest[own] = np.fmax(tallest.get(own, np.nan), height)
    entries, notes, stand_ins = {}, [], 0
    for own, count in counts.most_common():
        if key := next(filter(None, map(index.known, own)), None):
            entries[own] = Entry(key)
            continue
        shown = " ".join(own[0].split())[:80] if own else "No name"
        if key := next(filter(None, (index.of_genus(each, tallest[own]) for each in own)), None):
            entries[own] = Entry(key)
            given = f"the nearest by name, {species[key].name or key}"
        else:
            label = shown if (stand_ins := stand_ins + 1) <= _MOST_STAND_INS else "Others"
            entries[own] = Entry(_SHRUB if tallest[own] < _LOW else _TREE, label)
            given = "a magenta stand-in"
        notes.append(f"{shown!r} ({count:,}) was not known, and got {given}")
    numbers = {entry: number for number, entry in enumerate(dict.fromkeys(entries.values()))}
    return Named(list(numbers), np.array([numbers[entries[e]] for e in names], np.int32), notes)


def mark(graph: Graph) -> None:
    """Makes a stand-in plain to see, in any season."""
    for name in graph.with_trait(Trait.LEAVES):
        graph.set(name, evergreen=True, leaf_color=_STAND_IN_COLOR, second_color=_STAND_IN_COLOR)
        for key in {"leaf_color", "second_color"} & graph.nodes[name].links.keys():
            graph.link(name, key, None)
