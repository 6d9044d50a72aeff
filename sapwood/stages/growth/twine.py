"""The Twine stage."""

from dataclasses import replace

import numpy as np

from ...geometry import Mesh
from ...growth.routing import Rule
from ...growth.twining import Posts
from ...util.arrays import Array, Floats
from .. import parameters as p
from .cling import Cling

_STEPS_ACROSS = 12


class Twine(Cling):
    """Grows over a surface as Cling does, and winds round its posts, beams and trunks."""

    twist: float = p.real(
        0.75,
        "Twist",
        "How tightly it winds: anticlockwise as it climbs, or below zero clockwise",
        (-0.9, 0.9),
        (-0.9, 0.9),
        unit="factor",
        panel="main",
    )
    post_width: float = p.length(
        0.4, "Post Width", "The widest post or trunk that it winds round", (0.01, 3)
    )

    def _longest_step(self, surface: Mesh) -> float:
        longest = super()._longest_step(surface)
        has_posts = Posts.of(surface.surface, self.post_width).axes.any(axis=1).mean() > 0.05
        return min(longest, self.post_width / _STEPS_ACROSS) if has_posts else longest

    def _steered(self, rule: Rule, surface: Mesh) -> Rule:
        posts = Posts.of(surface.surface, self.post_width)

        def tropisms(places: Floats) -> Array:
            own = rule.tropisms(places) if rule.tropisms else np.array(rule.tropism, np.float32)
            return own + posts.round_them(places) * np.float32(2 * self.twist)

        return replace(rule, tropisms=tropisms)
