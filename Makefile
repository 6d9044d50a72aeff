# Everything is built into .venv, build and dist. BLENDER=path uses an installed Blender in place
# of the oldest bpy wheel.
PYTHON ?= python3
FUZZ_SECONDS ?= 300
TOOLS := .venv/tools
BIN := $(TOOLS)/bin
OLDEST := .venv/bpy-oldest
NEWEST := .venv/bpy-newest
IN_BLENDER := $(if $(BLENDER),,$(OLDEST)/ready)
# MALLOC_PERTURB_ makes a use of freed memory crash every time, and not now and then.
BLENDER_TESTS := MALLOC_PERTURB_=165 tools/in-blender tools/blender_pytest.py tests/blender
C_FILES := $(shell find csrc -name '*.[ch]')
C_TESTS := $(wildcard tests/*/*.c)
C_INCLUDES = -Icsrc/core -Icsrc/binding $(shell $(BIN)/python -c \
	"import numpy, sysconfig; print('-isystem', numpy.get_include(), '-isystem', sysconfig.get_path('include'))")

.PHONY: in-oldest in-newest slow window sanitize-memory sanitize-threads
.PHONY: demo zip release platforms check quick test sanitize fuzz lint bench gallery screenshots reference clean

demo: zip $(IN_BLENDER)
	tools/in-blender tools/demo.py build/demo

zip: $(TOOLS)/ready
	$(BIN)/python -m tools.build_zip

release: zip $(TOOLS)/release $(OLDEST)/ready
	$(BIN)/python -m tools.release $(WHEELS)

platforms: $(TOOLS)/core $(TOOLS)/release
	$(BIN)/python -m tools.compare_platforms

check: $(TOOLS)/core
	$(MAKE) --jobs=2 --output-sync lint quick

quick: $(TOOLS)/core
	$(BIN)/python -m pytest --quiet -m "not slow"

# The oldest Blender runs only the tests of what differs there; with IN_BOTH=1, all of them.
# The window test draws without a graphics card and waits on timers, so it comes last. It leaves a
# core free for the targets in BESIDE_WINDOW.
test: $(TOOLS)/core zip
	$(MAKE) --jobs=2 $(IN_BLENDER) $(NEWEST)/ready .venv/pytest/ready
	$(MAKE) --jobs=2 --output-sync in-newest in-oldest slow quick
	$(MAKE) --jobs=2 --output-sync window $(BESIDE_WINDOW)

window:
	$(BIN)/python -m pytest tests/window

slow:
	$(BIN)/python -m pytest --quiet -m slow --ignore tests/window

in-oldest:
	$(BLENDER_TESTS) $(if $(IN_BOTH),,--what-differs)

in-newest:
	BLENDER= BPY_PYTHON=$(NEWEST)/bin/python $(BLENDER_TESTS)

sanitize: $(TOOLS)/ready
	$(MAKE) --jobs=2 --output-sync sanitize-memory sanitize-threads

sanitize-memory sanitize-threads:
	$(BIN)/python -m tools.sanitize $(@:sanitize-%=%)

fuzz: $(TOOLS)/fuzz
	$(BIN)/python -m tools.fuzz $(FUZZ_SECONDS)

lint: $(TOOLS)/ready .venv/stubs/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	clang-format --dry-run --Werror $(C_FILES) $(C_TESTS)
	echo $(filter %.c,$(C_FILES)) $(C_TESTS) | tr ' ' '\n' | xargs -P 4 -I FILE \
		clang-tidy --quiet FILE -- \
		-std=c11 -DSW_DEBUG -DPy_LIMITED_API=0x030B0000 $(C_INCLUDES)

bench: zip $(TOOLS)/core $(IN_BLENDER)
	mkdir -p build
	$(BIN)/python -m benchmarks.grower build/speed.png
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.steep_costs
	$(BIN)/python -m benchmarks.meshing
	$(BIN)/python -m benchmarks.years
	$(BIN)/python -m benchmarks.sizes
	$(BIN)/python -m benchmarks.close_ups
	$(BIN)/python -m benchmarks.fields
	$(BIN)/python -m benchmarks.assets
	$(BIN)/python -m benchmarks.against_release
	tools/in-blender benchmarks/large_scenes.py
	tools/in-blender benchmarks/tweaks.py
	tools/in-blender benchmarks/waiting.py
	tools/in-blender benchmarks/crowds.py
	tools/in-blender benchmarks/make_mesh.py
	tools/in-blender benchmarks/sites.py
	tools/in-blender benchmarks/built_plants.py
	tools/in-blender benchmarks/level_brightness.py

gallery: zip $(IN_BLENDER)
	tools/in-blender tools/gallery.py
	tools/in-blender tools/species_gallery.py
	tools/in-blender tools/species_sheets.py
	tools/in-blender tools/built_gallery.py
	tools/in-blender tools/close_ups.py
	tools/in-blender tools/example_gallery.py
	tools/in-blender tools/site_gallery.py
	tools/in-blender tools/plan_gallery.py
	tools/in-blender tools/first_scene.py
	tools/in-blender tools/wind_films.py
	$(BIN)/python -m tools.wind_pictures
	$(BIN)/python -m tools.godot

screenshots: zip $(TOOLS)/core
	SAPWOOD_SCREENSHOTS=docs/images $(BIN)/python -m pytest tests/window

reference: $(TOOLS)/core
	$(BIN)/python -m tools.node_reference > docs/nodes.md

clean:
	rm -rf .venv build dist *.egg-info sapwood/*.so

$(TOOLS)/ready: pyproject.toml
	$(PYTHON) -m venv $(TOOLS)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ $(TOOLS)/core

$(TOOLS)/core: $(C_FILES) setup.py | $(TOOLS)/ready
	$(BIN)/python setup.py --quiet build_ext --inplace
	touch $@

$(TOOLS)/release $(TOOLS)/fuzz: $(TOOLS)/ready
	$(BIN)/pip install --quiet --editable ".[$(@F)]"
	touch $@

.venv/stubs/ready: tools/blender_stubs.py | $(TOOLS)/ready
	rm -rf $(@D)
	$(BIN)/pip install --quiet --no-deps --target $(@D) fake-bpy-module-4.2==20260730
	$(BIN)/python -m tools.blender_stubs $(@D)
	touch $@

# A folder with only pytest in it, which any Blender can be lent.
.venv/pytest/ready: | $(TOOLS)/ready
	$(BIN)/pip install --quiet --upgrade --target $(@D) pytest
	touch $@

# Blender 4.2 ships USD's Python package, but its wheel does not.
$(OLDEST)/ready:
	python=$$(tools/find-python 3.11) && $$python -m venv $(OLDEST)
	$(OLDEST)/bin/pip install --quiet bpy==4.2.0 "numpy<2" usd-core
	touch $@

$(NEWEST)/ready:
	python=$$(tools/find-python 3.13) && $$python -m venv $(NEWEST)
	$(NEWEST)/bin/pip install --quiet bpy==5.3.1
	touch $@
