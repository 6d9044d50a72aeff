"""Free growth by years, written again from docs/years.md: slow, in doubles, and with the system's
`pow`. It holds a tree as linked objects and traces each ray of light, where the core uses flat
arrays and sweeps. It shares only the order of the random numbers."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache
from types import SimpleNamespace

import numpy as np

UP = np.array([0.0, 0, 1])
SKY = [(0, 0), *((x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) in (1, 2))]
GRID, FATE, BRANCH, SHOOT, WAKE, SPROUT = range(6)
ALL, GOLDEN = 2**64 - 1, 0x9E3779B97F4A7C15


def mix(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & ALL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & ALL
    return bits ^ bits >> 31


class Draws:
    def __init__(self, seed, item):
        self.state = mix(mix(seed + GOLDEN & ALL) + item & ALL)

    def bits(self):
        self.state = self.state + GOLDEN & ALL
        return mix(self.state)

    def key(self):
        return self.bits() % 2**32

    def uniform(self):
        return (self.bits() >> 11) / 2**53

    def bell(self):
        sums = [
            sum(bits >> at & 65535 for at in (0, 16, 32, 48))
            for bits in (self.bits() for _ in "xyz")
        ]
        return (np.array(sums) - 131070) * math.sqrt(3) / 65536


def unit(vector):
    return vector / math.hypot(*vector)


def square_to(vector, axis):
    return unit(vector - axis * (vector @ axis))


def clamp(value):
    return min(max(value, 0), 1)


def tilted(axis, toward, cosine):
    return axis * cosine + toward * math.sqrt(1 - cosine**2)


def spun(vector, axis, cosine):
    return tilted(vector, np.cross(axis, vector), cosine)


@dataclass(eq=False)
class Node:
    at: np.ndarray
    key: int
    parent: "Node | None" = None
    year: int = 0
    order: int = 0
    length: float = 0
    path: float = 0
    starts_branch: bool = False
    died: int | None = None
    light: float = 1
    to_light: np.ndarray = field(default_factory=UP.copy)
    pipes: float = 0
    lost: float = 0
    rings: float = 0
    radius: float = 0
    children: list = field(default_factory=list)

    def subtree(self):
        yield self
        for child in self.children:
            yield from child.subtree()

    def living(self):
        return [node for node in self.subtree() if node.died is None]


@dataclass(eq=False)
class Bud:
    node: Node
    key: int
    kind: str
    order: int
    vigour: float
    direction: np.ndarray
    heading: np.ndarray
    across: np.ndarray


class Tree:
    """One, with its root at zero."""

    def __init__(self, species, seed):
        self.s, self.seed, self.year = SimpleNamespace(**species), seed, 0
        self.root = Node(np.zeros(3), 0)
        self.nodes, self.buds = [self.root], []
        self.low, self.high, self.longest = np.zeros(3), np.zeros(3), 0

    def draws(self, key, purpose):
        return Draws(self.seed, (6 * self.year + purpose) << 32 | key)

    def is_leafy(self, node):
        return self.year - node.year <= self.s.leaf_years

    def supply(self, node):
        return 1 - node.path / self.s.reach

    def cast_light(self):
        s, random = self.s, self.draws(0, GRID)
        cell = min(0.45, s.reach / 40)
        corner = self.low - cell * np.array([random.uniform() for _ in "xyz"])
        last = ((self.high - self.low) // cell).astype(int) + 1
        cells = {
            n: tuple(np.clip((n.at - corner) // cell, 0, last).astype(int))
            for n in self.root.living()
        }
        leaves = Counter(place for node, place in cells.items() if self.is_leafy(node))
        rays = [unit(np.array([x, y, 1.0])) for x, y in SKY]
        weights = [0.2 + max(ray @ (s.light_x, s.light_y, s.light_z), 0) ** 2 for ray in rays]

        @cache
        def light_in(place):
            total, toward = 0, np.zeros(3)
            for step, ray, weight in zip(SKY, rays, weights, strict=True):
                crossed = [
                    (place[0] + k * step[0], place[1] + k * step[1], place[2] + k)
                    for k in range(last[2] + 1)
                ]
                depths = [leaves[each] * s.leaf_area / 2 / cell**2 / ray[2] for each in crossed]
                own, *above = [1 / (1 + depth + depth**2 / 2) for depth in depths]
                share = weight / sum(weights) * math.prod(above) * (1 + own) / 2
                total, toward = total + share, toward + share * ray
            return total, unit(toward)

        for node, place in cells.items():
            node.light, node.to_light = light_in(place)

    def grows(self, bud):
        s, light, supply = self.s, bud.node.light, self.supply(bud.node)
        if bud.kind == "side":
            chance = 1 if s.whorl and bud.order == 1 else s.branching * light
            chance *= (light > s.shade_limit) * clamp(0.25 + 1.5 * supply)
        else:
            is_short = bud.vigour < 0.35 and bud.order > 1
            limit, survival = (0.4 * s.shade_limit, 0.88) if is_short else (s.shade_limit, 1)
            chance = 1 if bud.kind == "leader" else survival * clamp(light / limit - 0.5)
            chance *= clamp(0.75 + 1.2 * supply)
        return self.draws(bud.key, FATE).uniform() < chance

    def earnings(self, node):
        leafy = [each for each in node.living() if self.is_leafy(each) and each.parent]
        return sum(each.light for each in leafy), len(leafy)

    def is_shed(self, node):
        age = self.year - node.year
        if not node.starts_branch or age <= 3:
            return False
        upkeep = self.s.self_pruning * sum(n.length for n in node.living()) / (1 + (age / 50) ** 2)
        fork = node.parent
        is_low = fork.order == 0 and fork.parent and fork.at[2] < self.crown_base and age > 5
        chance = 0.4 if self.earnings(node)[0] < upkeep else 0.3 if is_low else 0
        return self.draws(node.key, BRANCH).uniform() < chance

    def judge(self, node, favour, bearing, verdicts):
        """Fills in the favour of each node that lives on."""
        verdicts[node] = favour
        light, tips = self.earnings(node)
        for child in (each for each in node.children if each.died is None):
            has_buds = self.year == self.s.pruned_at or not bearing.isdisjoint(child.subtree())
            if has_buds and not self.is_shed(child):
                own, count = self.earnings(child)
                ratio = own / count / (light / tips) if 0 < count < tips else 1
                self.judge(child, favour * ratio**0.25, bearing, verdicts)

    def shed(self, favours):
        """Returns the nodes that were cut above."""
        limit = (1 - self.s.cut_back) * self.longest if self.year == self.s.pruned_at else math.inf
        kept, wounded = {self.root: None}, []
        for node in self.nodes[1:]:
            parent, is_cut = node.parent, node.path > limit
            if node.died is None and (node not in favours or is_cut):
                if parent in kept and parent.died is None:
                    parent.lost += 0.3 * node.pipes
                    wounded += [parent] if is_cut else []
                node.died = self.year
            stays = self.s.dead_years * min(1, node.radius / 0.025) * (1 + (parent.died is None))
            if (
                parent in kept
                and not is_cut
                and (node.died is None or self.year - node.died + 1 <= stays)
            ):
                kept[node] = None
            else:
                parent.children.remove(node)
        self.nodes = list(kept)
        return set(wounded)

    def side_buds(self, tip, along, random):
        s = self.s
        tip.across = spun(square_to(tip.across, tip.direction), tip.direction, s.divergence_cosine)
        vigour = tip.vigour * (s.side_vigour if tip.order else s.limb_vigour)
        vigour *= (1 - s.acrotony * (1 - along**2)) * (
            1 - 0.7 * clamp(-tip.direction[2] * s.weeping)
        )
        sides = [tip.across, -tip.across][: int(s.buds_per_node)]
        if s.whorl and tip.order == 0:
            if along == 1:
                sides = []
                for _ in range(int(s.whorl)):
                    tip.across = spun(tip.across, tip.direction, s.whorl_cosine)
                    sides.append(tip.across)
            else:
                vigour /= 2
        for side in sides:
            key, own = random.key(), vigour * (0.75 + random.uniform() / 2)
            level = np.cross(tip.direction, UP)
            if tip.order:
                side = unit(
                    math.copysign(s.flatness, level @ side) * level + (1 - s.flatness) * side
                )
            way = tilted(tip.direction, side, s.branch_cosine if tip.order else s.limb_cosine)
            if own >= 0.12:
                yield Bud(
                    tip.node, key, "side", tip.order + 1, min(own, 1), way, way, tip.direction
                )

    def tropism(self, tip, to_light):
        s = self.s
        if tip.kind == "leader":
            return s.phototropism * to_light + 1.2 * tip.heading
        lift = s.upward
        if tip.order > 1:
            lift -= (
                s.weeping * (1 - tip.vigour) ** 1.5
                if s.weeping
                else s.flatness * tip.direction[2] / 2
            )
        if s.flat_top:
            ceiling = s.flat_top * (self.year + 2) / (self.year + 14)
            x, y, z = tip.node.at / ceiling
            level = z + 0.14 * (x * x + y * y) + (tip.key >> 8 & 255) / 2550
            lift -= 2.5 * clamp(5 * level - 4.3) * max(tip.direction[2] + 0.1, 0)
        return s.phototropism * to_light + s.hold * tip.heading + lift * UP

    def extend(self, bud, share, light, to_light):
        s, random = self.s, self.draws(bud.key, SHOOT)
        length = max(share * s.shoot * (0.7 + 0.6 * random.uniform()), 0.3 * s.internode)
        count = min(int(length / s.internode) + 1, 6)
        leads = bud.kind == "leader" and self.year < s.leader_years
        tip = replace(bud, kind="leader" if leads else "end")
        pull = self.tropism(tip, to_light) + random.bell() * s.noise * (0.4 if leads else 1)
        for number in range(1, count + 1):
            tip.direction, base, step = unit(tip.direction + pull / count), tip.node, length / count
            floor = min(s.clear_height / 2, 0.12 * self.height) * (0.6 + tip.key % 256 / 320) + step
            if base.at[2] < floor and tip.direction[2] < 0:
                if tip.direction[2] < -0.6 or (tip.order > 1 and s.weeping):
                    return
                tip.direction = tip.heading = unit(np.append(tip.direction[:2], 0.1))
            at, is_first = base.at + step * tip.direction, bud.kind == "side" and number == 1
            tip.node = Node(
                at, random.key(), base, self.year, tip.order, step, base.path + step, is_first
            )
            base.children.append(tip.node)
            self.nodes.append(tip.node)
            self.low, self.high = np.minimum(self.low, at), np.maximum(self.high, at)
            self.longest = max(self.longest, tip.node.path)
            self.buds += self.side_buds(tip, number / count, random)
        if not leads:
            tip.heading = unit(0.85 * tip.heading + 0.15 * tip.direction)
            tip.vigour = max(min(tip.vigour + s.recovery * (light - 0.5), 1), 0.05)
            if random.uniform() < s.tip_loss and self.buds and self.buds[-1].node is tip.node:
                heir = self.buds.pop()
                tip = replace(
                    heir, kind="end", order=tip.order, vigour=tip.vigour, heading=tip.heading
                )
        self.buds.append(tip)

    def extend_from(self, bud, share):
        """The core keeps a node's light in bytes."""
        light, to_light = int(bud.node.light * 255) / 255, np.trunc(bud.node.to_light * 127) / 127
        self.extend(bud, share, light, to_light)

    def raise_stem(self):
        s, random = self.s, Draws(self.seed, 0)
        across = square_to(random.bell(), UP)
        for _ in range(self.year):
            across = spun(across, UP, math.cos(math.pi * (3 - math.sqrt(5))))
        splay = s.splay * (s.stems > 1)
        heading = unit(UP + across * splay * math.sqrt(min((self.year + 1) / s.stems, 1)))
        key, direction = (random.key() + self.year) % 2**32, unit(heading + 2 * splay * across)
        self.extend_from(Bud(self.root, key, "leader", 0, 1, direction, heading, across), 1)

    def wakes(self, node):
        light = int(node.light * 255)
        chance = (
            self.s.sprouting
            * node.length
            * light
            / 255
            * (light >= 77 and self.year - node.year >= 5)
        )
        return self.draws(node.key, WAKE).uniform() < chance and node.at[2] >= self.crown_base

    def sprout(self, node, is_wounded):
        random, axis = self.draws(node.key, SPROUT), unit(node.at - node.parent.at)
        for _ in range(1 + int(min(node.radius / 0.012, 7)) if is_wounded else 1):
            across = square_to(random.bell(), axis)
            way = unit(across + 0.4 * axis + (1.4 if is_wounded else 0.5) * UP)
            bud = Bud(
                node,
                random.key(),
                "side",
                node.order + 1,
                1 if is_wounded else 0.7,
                way,
                way,
                across,
            )
            self.extend_from(bud, 2 if is_wounded else 0.7 * max(self.supply(node), 0.25))

    def thicken(self, node, trunk):
        s = self.s
        pipes = (
            max(sum(self.thicken(c, trunk) for c in node.children if c.died is None), 1) + node.lost
        )
        node.pipes = max(node.pipes, pipes)
        node.rings += s.ring_width * math.sqrt((node.pipes - 1) / (max(trunk, node.pipes) + 500))
        node.radius = s.tip_radius * node.pipes ** (1 / s.exponent) + node.rings
        return pipes

    def sag(self):
        turns, shifts = {self.root: np.zeros(3)}, {self.root: np.zeros(3)}

        def swing(turn, vector):
            return np.cross(turn, vector + np.cross(turn, vector) / 2)

        for node in self.nodes[1:]:
            turn, base = turns[node.parent], node.parent.at
            if node.pipes > 4 and math.hypot(*turn) < 0.3:
                load = list(node.subtree())
                torque = np.cross(sum(n.radius**2 * n.length * (n.at - base) for n in load), -UP)
                compliance = 9e-7 * self.s.sag
                stiffness = node.radius**4 * (1 + ((self.year - node.year) / 30) ** 2)
                stiffness += compliance * math.hypot(*torque) / 0.18
                room = clamp(min(n.at[2] for n in load) - 0.5)
                turn = turn + torque * compliance * room * node.length / stiffness
            turns[node], shifts[node] = turn, shifts[node.parent] + swing(turn, node.at - base)
        for node in self.nodes:
            node.at = node.at + shifts[node]
        for bud in self.buds:
            bud.direction = bud.direction + swing(turns[bud.node], bud.direction)

    def live_a_year(self):
        s, self.height = self.s, self.high[2]
        self.crown_base = min(s.clear_height, 0.6 * self.height)
        self.cast_light()
        growing, self.buds, favours = list(filter(self.grows, self.buds)), [], {}
        self.judge(self.root, 1, {bud.node for bud in growing}, favours)
        wounded = self.shed(favours)
        old = [node for node in self.nodes[1:] if node.died is None]
        for bud in (each for each in growing if each.node.died is None):
            node, share = bud.node, max(self.supply(bud.node), 0.25)
            if bud.kind != "leader":
                share *= bud.vigour * node.light**0.25 * min(favours[node], 1.25)
                share += 0.6 * clamp(-bud.direction[2] * s.weeping / 2) * max(0.8 - share, 0)
            self.extend(bud, share, node.light, node.to_light)
        if self.year < s.stems or self.root in wounded or not (growing or self.year == s.pruned_at):
            self.raise_stem()
        for node in (each for each in old if each in wounded or self.wakes(each)):
            self.sprout(node, node in wounded)
        self.thicken(self.root, self.root.pipes)
        if self.year % 3 == 2:
            self.sag()
        self.year += 1
