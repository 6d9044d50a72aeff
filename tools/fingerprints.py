"""Prints a hash of each of many skeletons, for tools/compare_platforms.py."""

import hashlib
import json
import math

import numpy as np

import sapwood
from sapwood import Evaluator, Skeleton, presets
from sapwood.growth.kernels import KERNELS
from sapwood.skeleton.sprays import sprays_of
from sapwood.util.randomness import uniform


def fingerprint(skeleton: Skeleton) -> dict[str, str]:
    def digest(*arrays: np.ndarray) -> str:
        return hashlib.sha256(b"".join(each.tobytes() for each in arrays)).hexdigest()[:12]

    leaves, sprays = skeleton.foliage, sprays_of(skeleton)
    return {
        "branches": digest(skeleton.parents, skeleton.joins),
        "positions": digest(skeleton.positions),
        "radii": digest(skeleton.radii),
        "birth": digest(skeleton.birth, skeleton.reached_by),
        "leaves": digest(leaves.nodes, leaves.positions, leaves.rotations, leaves.sizes),
    } | ({"sprays": digest(sprays.owners, sprays.shapes, sprays.rotations)} if sprays else {})


def preset_fingerprint(name: str, seed: int) -> dict[str, str]:
    graph = presets.load(name)
    graph.reseed(seed)
    plant = Evaluator().cook(graph)
    assert isinstance(plant, Skeleton)
    return fingerprint(plant)


def main() -> None:
    found = {}
    cloud = uniform(3 * 60_000, 1).reshape(-1, 3)
    rules = {"plain": {}, "forked": {"fork_angle": 55, "waves": 4, "noise": 0.2}}
    for name, rule in rules.items():
        for reach in (0.1, math.inf):
            grown = sapwood.grow(cloud, (0.5, 0.5, 0), influence_distance=reach, threads=2, **rule)
            found[f"{name}, reach {reach}"] = fingerprint(grown)
    for name in presets.PRESETS:
        for seed in range(3):
            found[f"{name}, seed {seed}"] = preset_fingerprint(name, seed)
    print(json.dumps({"kernel": KERNELS[-1], "skeletons": found}))


if __name__ == "__main__":
    main()
