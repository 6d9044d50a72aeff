"""Every parameter of every stage, at every kind of extreme."""

import io

import pytest
from PIL import Image

from sapwood.stages.parameters import ANY_PICTURE
from sapwood.util.pictures import Picture
from tests import pictures

from .bench import RUN_ALONE, YOUNG, right_or_refused, values_of


def one_of(allowed):
    if allowed is not ANY_PICTURE:
        return allowed[0]
    Image.fromarray(pictures.bark()).save(file := io.BytesIO(), "PNG")
    return Picture("bark.png", file.getvalue())


@pytest.mark.parametrize(
    ("stage", "name"), [(stage, name) for stage in RUN_ALONE for name in stage.parameters]
)
def test_a_value_gives_a_right_result_or_an_error_that_names_its_cause(stage, name):
    parameter = stage.parameters[name]
    needed = {parameter.only_if[0]: one_of(parameter.only_if[1])} if parameter.only_if else {}
    needed = {
        key: value for key, value in YOUNG.get(stage.__name__, {}).items() if key != name
    } | needed
    assert right_or_refused(stage(**YOUNG.get(stage.__name__, {}) | needed)) is not None
    for value in values_of(parameter):
        print(value)  # shown if it fails
        try:
            made = stage(**needed, **{name: value})
        except (ValueError, TypeError) as error:
            assert parameter.label in str(error)
        else:
            assert "nan" not in repr(value) and "inf" not in repr(value)
            right_or_refused(made, cause=parameter.label)
