"""A command that was written against a release keeps working."""

from tools.command_surface import command_surface

from .pins import each_release, pinned


@each_release
def test_every_flag_keeps_its_default_and_choices(release):
    now = command_surface()
    for flag, (default, choices) in pinned(release, "command").items():
        assert now[flag][0] == default and set(choices) <= set(now[flag][1]), flag
