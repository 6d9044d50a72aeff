"""Space colonization by brute force, written from docs/growth.md.

Every iteration measures every live attractor against every node; nothing is cached or indexed.
Growth is chaotic, so the oracle rounds where the core does, and the two must agree bit for bit.
"""

import math

import numpy as np

from sapwood.util.randomness import stream

F = np.float32
MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15


def mix(bits):
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return bits ^ bits >> 31


def hash_pair(key, value):
    return mix(mix(key + GOLDEN & MASK) + value & MASK)


def bell_vector(seed, node, iteration):
    state = hash_pair(hash_pair(seed, node), iteration)
    draws = [mix(state + axis * GOLDEN & MASK) for axis in (1, 2, 3)]
    sums = [sum(bits >> shift & 0xFFFF for shift in (0, 16, 32, 48)) for bits in draws]
    return (np.array(sums) - 131070) * (math.sqrt(3) / 65536)


def shuffled(count, seed):
    order = list(range(count))
    for i in range(count):
        place = hash_pair(seed, i) % (i + 1)
        order[i], order[place] = order[place], order[i]
    return np.array(order)


def squared(offsets):
    x, y, z = np.moveaxis(offsets, -1, 0)
    return x * x + y * y + z * z


class Oracle:
    def __init__(self, attractors, roots, *, step, tropism, noise, fork_angle, seed):
        self.axes = np.array([1, 1, attractors.shape[1] == 3])
        self.attractors, self.positions = (
            np.pad(points, ((0, 0), (0, 3 - points.shape[1]))).astype(F)
            for points in (attractors, roots)
        )
        self.step, self.tropism, self.noise = F(step), np.array(tropism, float), noise
        self.weight = F(0 if fork_angle == 90 else math.cos(math.radians(fork_angle)))
        self.seed = stream(seed, "noise")
        self.start_costs = np.zeros(len(roots), F)
        self.parents, self.birth = [-1] * len(roots), [0] * len(roots)
        self.reached_by = np.full(len(attractors), -1)
        self.iteration = self.stalls = 0

    def cost(self, squared_distances, start_costs):
        return np.sqrt(squared_distances) + start_costs if self.weight else squared_distances

    def stepped(self, node, direction):
        direction = direction * (1 / math.sqrt(squared(direction)))
        return (self.positions[node] + direction * float(self.step)).astype(F)

    def child_of(self, node, own):
        offsets = self.attractors[own] - self.positions[node]
        distances = squared(offsets)
        pulls = np.trunc(offsets * (F(2**20) / np.sqrt(distances))[:, None]).astype(np.int64)
        push = self.tropism + bell_vector(self.seed, node, self.iteration) * self.noise
        direction = pulls.sum(axis=0) * (1 / (len(own) * 2.0**20)) + push * self.axes
        toll = self.start_costs[node]
        if math.sqrt(squared(direction)) >= 1e-5:
            child = self.stepped(node, direction)
            new = self.cost(squared(self.attractors[own] - child), toll + self.weight * self.step)
            if (new < self.cost(distances, toll)).any():
                return child
        self.stalls += 1
        near = distances <= self.step * self.step
        self.reached_by[own[near]] = node
        if near.all():
            return None
        target = self.attractors[own[~near][distances[~near].argmin()]]
        return self.stepped(node, target.astype(float) - self.positions[node])

    def iterate(self, released, kill, influence):
        """Returns False when no live attractor has a node in reach."""
        live = released[self.reached_by[released] < 0]
        distances = squared(self.attractors[live, None] - self.positions[None])
        reached = distances.min(axis=1) <= F(kill) * F(kill)
        self.reached_by[live[reached]] = distances[reached].argmin(axis=1)
        in_reach = distances <= F(influence) * F(influence)
        pulling = ~reached & in_reach.any(axis=1)
        if not pulling.any():
            return False
        picks = np.where(in_reach, self.cost(distances, self.start_costs), np.inf).argmin(axis=1)
        self.iteration += 1
        for node in np.unique(picks[pulling]).tolist():
            child = self.child_of(node, live[pulling & (picks == node)])
            if child is not None:
                self.positions = np.vstack([self.positions, child])
                self.start_costs = np.append(
                    self.start_costs, self.start_costs[node] + self.weight * self.step
                )
                self.parents.append(node)
                self.birth.append(self.iteration)
        return True
