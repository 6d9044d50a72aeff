"""Every parameter of every stage, at every kind of extreme."""

import pytest

from .bench import RUN_ALONE, YOUNG, right_or_refused, values_of


@pytest.mark.parametrize(
    ("stage", "name"), [(stage, name) for stage in RUN_ALONE for name in stage.parameters]
)
def test_a_value_gives_a_right_result_or_an_error_that_names_its_cause(stage, name):
    parameter = stage.parameters[name]
    needed = {parameter.only_if[0]: parameter.only_if[1][0]} if parameter.only_if else {}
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
