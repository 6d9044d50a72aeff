"""Planting plans and cities' registers, as people keep them."""

import numpy as np
import pytest

from sapwood import presets
from sapwood.files import planting_plans
from sapwood.forest.schedule import MAX_PLANTS


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "plan.csv").write_bytes(text.encode(encoding))
        return planting_plans.read(path, presets.PLANTABLE)

    return read


def species_of(plan):
    return [plan.entries[kind] for kind in plan.schedule.kinds]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("species,x,y,height,dbh\nBeech,1.5,2,4.5,20\nBox,3,-4,,\n", "utf-8"),
        (
            "Species;X;Y;Height (m);DBH\r\nBeech;1,5;2;4,5;20\r\n;;;;\r\nBox;3;-4;-;0\r\n",
            "utf-8-sig",
        ),
        (
            "Bed 3\n\nNo\tLatin name\tX\tY\tHt cm\tTrunk mm\n"
            "1\tFagus sylvatica\t1.5\t2\t400-500\t200\n2\tBuxus sempervirens\t3\t-4",
            "utf-8",
        ),
        (
            "Genus,Species,Easting,Northing,Height,Girth\n"
            "Fagus,sylvatica,1.5,2,4.5 m,62.832\nBuxus,sempervirens,3,-4,n/a,",
            "utf-8",
        ),
        (
            "CommonName,x_ft,y_ft,TreeHeight_ft,Diameter (in)\n"
            "BEECH,4.92126,6.56168,14.7638,7.874\nbox,9.84252,-13.12336,,",
            "utf-8",
        ),
    ],
)
def test_every_spelling_gives_the_same_plan(read, text, encoding):
    plan = read(text, encoding)
    assert [each.preset for each in species_of(plan)] == ["BEECH", "BOX"] and not plan.notes
    np.testing.assert_allclose(plan.schedule.places, [(1.5, 2, 0), (3, -4, 0)], 1e-4)
    np.testing.assert_allclose(plan.schedule.heights, [4.5, np.nan], 1e-4)
    np.testing.assert_allclose(plan.schedule.trunks, [0.2, np.nan], 1e-4)


def plan_of_names(read, names):
    return read("species\tx\ty\n" + "".join(f"{e}\t{n}\t0\n" for n, e in enumerate(names)))


def test_a_cultivar_or_another_spelling_is_its_species(read):
    names = {
        "Fagus sylvatica 'Dawyck Purple'": "BEECH",
        "Fagus sylvatica L.": "BEECH",
        "Betula pendula \u2018Youngii\u2019": "SILVER_BIRCH",
        "Platanus \u00d7 hispanica": "LONDON_PLANE",
        "Platanus x acerifolia": "LONDON_PLANE",
        "Betula pendula, multi-stem": "SILVER_BIRCH",
        "Apple tree": "APPLE",
        "Maple, Norway": "NORWAY_MAPLE",
        "Acer platanoides Crimson King": "NORWAY_MAPLE",
        "quercus  ROBUR f. fastigiata": "ENGLISH_OAK",
    }
    plan = plan_of_names(read, names)
    assert [each.preset for each in species_of(plan)] == list(names.values()) and not plan.notes


def test_an_unknown_name_is_listed_and_gets_its_genus_or_a_stand_in(read):
    plan = plan_of_names(read, ["Betula utilis", "Copper beech", "Zelkova", "Zelkova", ""])
    assert species_of(plan) == [
        *(("SILVER_BIRCH", ""), ("BEECH", "")),
        *(("LIME", "Zelkova"), ("LIME", "Zelkova"), ("LIME", "No name")),
    ]
    assert len(plan.notes) == 4 and "'Zelkova' (2)" in plan.notes[0]
    assert species_of(plan_of_names(read, ["Box elder"])) == [("LIME", "Box elder")]
    assert species_of(read("Tree,Name,X,Y\nT1,Beech,1,1")) == [("BEECH", "")]
    many = plan_of_names(read, [f"Genus{each}" for each in range(500)])
    assert len(many.schedule.kinds) == len(many.notes) == 500 and len(many.entries) < 15


@pytest.mark.parametrize("axes", ["longitude,latitude", "x,y"])
def test_degrees_become_metres(read, axes):
    """On WGS 84 at 45 degrees, a degree is 78,847 m east and 111,132 m north."""
    plan = read(f"species,{axes}\nAsh,9.99,45\nAsh,10.01,45\nAsh,10,44.99\nAsh,10,45.01\n")
    west, east, south, north = plan.schedule.places
    np.testing.assert_allclose(east - west, (1576.94, 0, 0), atol=0.05)
    np.testing.assert_allclose(north - south, (0, 2222.64, 0), atol=0.05)
    assert "longitude 10.000000, latitude 45.000000" in plan.notes[0]


def test_a_site_may_cross_the_date_line_or_lie_far_out_on_a_grid(read):
    across = read("species,lat,lon\nAsh,0,179.999\nAsh,0,-179.999\n").schedule.places
    np.testing.assert_allclose(across[:, 0], (-111.32, 111.32), atol=0.01)
    plan = read("species,x,y\nAsh,530000.25,180000\nAsh,530019.75,180010\n")
    np.testing.assert_allclose(plan.schedule.places[:, :2], [(-9.75, -5), (9.75, 5)])
    assert "x 530010 m, y 180005 m" in plan.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("species,x,y\nAsh,1,2\nAsh,,3", "line 3: it has no x"),
        ("species,x,y,height\n\nAsh,1,2,tall", "line 3: 'tall' is not the height"),
        ("species,x,y,height\nAsh,1,2,350", "line 2: '350' is not the height.*name the column"),
        ("species,x,y,age\nAsh,1,2,-3", "line 2: '-3' is not the age"),
        ("species,x,y\nAsh,1,2,3", "line 2 has more cells"),
        ("species,lon,lat\nAsh,5,52\nAsh,5,52\nAsh,0,0", "line 4: it lies over 100 km"),
        ("species,lon,lat\nAsh,5,152", "line 2: that is no place on earth"),
        ("species,x,y,height,ht\nAsh,1,2,3,4", "both give the height"),
        ("species,height\nAsh,3", "no header names the columns x and y"),
        ("x,y\n1,2", "no column is named species"),
        ("species,x,y\n", "no plants"),
        pytest.param("species,x,y\n" + "a,1,2\n" * (MAX_PLANTS + 1), "at most 200,000", id="long"),
    ],
)
def test_a_fault_is_named(read, text, message):
    with pytest.raises(ValueError, match=rf"plan\.csv: .*{message}"):
        read(text)
