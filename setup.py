"""Builds the C core: one binary for every CPython from 3.11, and for numpy 1 and 2."""

import tomllib
from pathlib import Path

import numpy
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

GNU_FLAGS = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["tool"]["sapwood"]["c-flags"]
MSVC_FLAGS = ["/std:c11", "/O2", "/fp:precise"]


class BuildCore(build_ext):
    def build_extensions(self) -> None:
        for extension in self.extensions:
            is_msvc = self.compiler.compiler_type == "msvc"
            extension.extra_compile_args = MSVC_FLAGS if is_msvc else GNU_FLAGS
            extension.extra_link_args = [] if is_msvc else ["-pthread"]
        super().build_extensions()


def files(pattern: str) -> list[str]:
    return sorted(path.as_posix() for path in Path("csrc").rglob(pattern))


setup(
    ext_modules=[
        Extension(
            "sapwood._core",
            sources=files("*.c"),
            depends=files("*.h"),
            include_dirs=["csrc/core", numpy.get_include()],
            define_macros=[("Py_LIMITED_API", "0x030B0000")],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildCore},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
