"""The platforms that the core is cross-built for, with each one's Python and numpy."""

import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
C_FLAGS = [
    *tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["tool"]["sapwood"]["c-flags"],
    "-DPy_LIMITED_API=0x030B0000",
]
_KITS = PROJECT / "build" / "platforms"
_NUMPY = "numpy==2.2.6"


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=PROJECT)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def core_sources() -> list[Path]:
    return sorted((PROJECT / "csrc").rglob("*.c"))


@dataclass(frozen=True)
class Platform:
    name: str
    zig: str
    conda: str
    wheel: str
    numpy_wheel: str

    @property
    def is_windows(self) -> bool:
        return self.name.startswith("windows")

    @property
    def python(self) -> Path:
        """A conda environment."""
        folder = _KITS / self.name / "python"
        if not folder.exists():
            channel = ("--override-channels", "--channel", "conda-forge", "--platform", self.conda)
            run("micromamba", "create", "--yes", "--prefix", folder, *channel, "python=3.11")
        return folder

    @property
    def packages(self) -> Path:
        """A folder with numpy in it."""
        folder = _KITS / self.name / "packages"
        if not folder.exists():
            wanted = ("--platform", self.numpy_wheel, "--python-version", "3.11", _NUMPY)
            pip = (sys.executable, "-m", "pip", "install", "--only-binary=:all:")
            run(*pip, "--target", folder, *wanted)
        return folder

    def compile(self, package: Path) -> None:
        """Puts the core into a copy of the package, in place of any that is there."""
        for old in package.glob("_core*.so"):
            old.unlink()
        headers = self.python / ("include" if self.is_windows else "include/python3.11")
        includes = (PROJECT / "csrc/core", headers, self.packages / "numpy/_core/include")
        linking = {
            "windows": [str(self.python / "libs/python3.lib")],
            "macos": ["-undefined", "dynamic_lookup"],
            "linux": [],
        }[self.name.partition("-")[0]]
        binary = _KITS / self.name / ("_core.pyd" if self.is_windows else "_core.abi3.so")
        run(
            sys.executable, "-m", "ziglang", "cc", "-target", self.zig, "-shared", "-s", *C_FLAGS,
            *(f"-I{each}" for each in includes), *core_sources(), *linking, "-o", binary,
        )  # fmt: skip
        binary.replace(package / binary.name)


LINUX = Platform(
    "linux-x64",
    "x86_64-linux-gnu.2.28",
    "linux-64",
    "manylinux_2_28_x86_64",
    "manylinux_2_17_x86_64",
)
WINDOWS = Platform("windows-x64", "x86_64-windows-gnu", "win-64", "win_amd64", "win_amd64")
MACOS = Platform(
    "macos-arm64", "aarch64-macos.11.0", "osx-arm64", "macosx_11_0_arm64", "macosx_11_0_arm64"
)
# Blender has no such build. It stands in for Apple's processors, under qemu.
LINUX_ARM = Platform(
    "linux-arm64",
    "aarch64-linux-gnu.2.28",
    "linux-aarch64",
    "manylinux_2_28_aarch64",
    "manylinux_2_17_aarch64",
)
