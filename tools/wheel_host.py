"""Runs a script for tools/in-blender, and leaves without Python's shutdown.

The bpy 4.2 wheel calls into Python from C++ destructors after Python has ended, and crashes.
"""

import os
import runpy
import sys
import traceback

status = 0
try:
    runpy.run_path(sys.argv[1], run_name="__main__")
except SystemExit as leaving:
    status = 1 if leaving.code else 0
except BaseException:
    traceback.print_exc()
    status = 1
sys.stdout.flush()
sys.stderr.flush()
os._exit(status)
