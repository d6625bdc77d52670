"""vesin publishes its tests without this module and without their structures. These are our own."""

from typing import NamedTuple

import ase
import ase.build
import numpy as np
from scipy.spatial.transform import Rotation

from reference import crystal

TEST_CUTOFFS = [2.1, 5.0]


class System(NamedTuple):
    name: str
    points: np.ndarray
    box: np.ndarray
    periodic: tuple
    transform_summary: str = "nothing"

    def transform(self, translate):
        turn = Rotation.from_rotvec([0.4, -1.1, 0.7]).as_matrix()
        return self._replace(
            points=self.points @ turn + translate * np.array([13.7, -41.2, 5.9]),
            box=self.box @ turn,
            transform_summary="a rotation and a translation" if translate else "a rotation",
        )


def _system(name, atoms, periodic, stretch=(1, 1, 1), outside=0.0):
    points, box = crystal(np.random.default_rng(atoms), atoms, outside=outside)
    stretched = np.diag(stretch) @ box
    return System(name, points @ np.linalg.solve(box, stretched), stretched, periodic)


TEST_SYSTEMS = [
    _system("bulk", 150, (True, True, True)),
    _system("small cell", 3, (True, True, True)),
    _system("unwrapped", 40, (True, True, True), outside=0.4),
    _system("slab", 60, (True, False, True), stretch=(2, 0.25, 2)),
    _system("wire", 30, (False, False, True), stretch=(0.5, 0.5, 4)),
    _system("cluster", 80, (False, False, False)),
]


def periodic_face_distances(system):
    return 1 / np.linalg.norm(np.linalg.pinv(system.box[list(system.periodic)]), axis=0)


def algorithm_is_applicable(system, cutoff, algorithm):
    return True


def canonical_half_pair(i, j, *shift):
    return max((i, j, *shift), (j, i, *(-component for component in shift)))


def canonicalize_half_pairs(i, j, shifts, vectors, distances):
    pairs = np.column_stack([i, j, shifts]).tolist()
    kept = np.array([canonical_half_pair(*pair) == tuple(pair) for pair in pairs], bool)
    sign = np.where(kept, 1, -1)[:, None]
    return np.where(kept, i, j), np.where(kept, j, i), sign * shifts, sign * vectors, distances


def write_structures(tests):
    """Writes the files that the tests in the folder `tests` read."""
    rng = np.random.default_rng(3)

    def random_crystal(formula):
        atoms = ase.Atoms(formula, pbc=True)
        atoms.positions, atoms.cell = crystal(rng, len(atoms), outside=0)
        return atoms

    structures = {
        "diamond": ase.build.bulk("C", cubic=True),
        "Cd2I4O12": random_crystal("Cd2I4O12"),
        "carbon": random_crystal("C40"),
        "water": random_crystal("(H2O)20"),
        "naphthalene": ase.build.molecule("C6H6"),
    }
    for folder in (tests / "data", tests.parent.parent / "vesin/tests/data"):
        folder.mkdir(parents=True, exist_ok=True)
        for name, atoms in structures.items():
            atoms.write(folder / f"{name}.xyz")
