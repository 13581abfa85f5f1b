# Short cuts over CMakePresets.json. Each target first installs the Debian or Ubuntu packages that it lacks.

BUILD_PACKAGES := g++ cmake ninja-build pkgconf libfmt-dev libcli11-dev libsqlite3-dev libxxhash-dev libfftw3-dev
TEST_PACKAGES := dpkg-dev file libgtest-dev libboost-context-dev locales libopenmpi-dev openmpi-bin libmpich-dev mpich \
  libfftw3-mpi-dev gfortran libeigen3-dev
LINT_PACKAGES := git clang-format-19 clang-tidy-19 libomp-19-dev shellcheck
PYTHON_PACKAGES := python3-dev python3-venv
FUZZ_PACKAGES := clang-19 libclang-rt-19-dev libomp-19-dev

PROBLEM ?= c2c f32 128x128x128
PREFIX ?= /opt/skipperfft
FUZZ_SECONDS ?= 120
TIMINGS ?= $(wildcard bench/timings/*.tsv)
REFIT ?= check
# For CMake, such as -DSKIPPER_WERROR=ON.
OPTIONS ?=
# A file that lists the skips to allow. With it, any other skip is a failure.
EXPECTED_SKIPS ?=
# A Python of python3's version that has PyTorch, SciPy and pytest. With it, `make python` tests CPU tensors too.
TORCH_PYTHON ?=
THREADED_TESTS := compat_tests driver_fault_tests

SOURCES = $(shell git ls-files '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh')
PYTHON_SOURCES = $(shell git ls-files '*.py' '*.pyi')
VENV := build-python
# Packages get their general kernels from it, since drivers before 580 refuse the code of release 13.
NVRTC_12 := build-nvrtc/nvidia/cuda_nvrtc/lib/libnvrtc.so.12
PACKAGE_OPTIONS = -DSKIPPER_CUDA_COMPILER=$(CURDIR)/$(NVRTC_12) $(OPTIONS)
JOBS = $(shell nproc)
CONFIGURE = cmake $(OPTIONS) --preset
LIST_SKIPS = python3 tests/skips/list_skips.py $(EXPECTED_SKIPS:%=--expected %)
ifneq ($(shell command -v ccache),)
export CMAKE_CXX_COMPILER_LAUNCHER := ccache
endif

.PHONY: help deps run build test snapshots refit install python packages test-packages sweep neon applications bench-cpu lint asan tsan fuzz clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile

deps: ## Install what is missing to build, run and test
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(PYTHON_PACKAGES)

run: ## Check and time one transform (PROBLEM) on the best device present
	@tools/install-packages $(BUILD_PACKAGES)
	$(CONFIGURE) tools
	cmake --build build -j $(JOBS) --target skipper_command
	build/bin/skipper bench $(PROBLEM)

build: deps ## Build the libraries, tools and tests in build/
	$(CONFIGURE) release
	cmake --build build -j $(JOBS)

test: build ## Run the tests
	ctest --preset release --output-junit '$(CURDIR)/build/ctest.xml'
	@$(LIST_SKIPS) build/ctest.xml

snapshots: deps ## Renew the plans in tests/plan/snapshots, after a change to the planner
	$(CONFIGURE) release
	cmake --build build -j $(JOBS) --target skipper_command
	tests/plan/snapshot.sh renew build/bin/skipper $(basename $(notdir $(wildcard tests/plan/snapshots/*)))

refit: deps ## Hold the GPU's cost model against TIMINGS; with REFIT=write, replace its numbers by the best fit
	$(CONFIGURE) release
	cmake --build build -j $(JOBS) --target refit-costs
	build/bin/refit-costs $(REFIT) src/gpu/plan/costs.hpp $(TIMINGS)

install: ## Build the libraries and tools, and install them in PREFIX
	@tools/install-packages $(BUILD_PACKAGES)
	$(CONFIGURE) tools
	cmake --build build -j $(JOBS)
	cmake --install build --prefix '$(PREFIX)'

$(VENV)/ready: python/requirements.txt
	@tools/install-packages $(PYTHON_PACKAGES)
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile --requirement $<
	touch $@

python: deps $(VENV)/ready ## Build the Python package in build/python; run its tests, SciPy's and the manual's examples
	$(CONFIGURE) release -DSKIPPER_PYTHON=ON -DPython_EXECUTABLE='$(CURDIR)/$(VENV)/bin/python'
	cmake --build build -j $(JOBS)
	PYTHONPATH=build/python $(VENV)/bin/pytest --junitxml=build/pytest.xml
	PYTHONPATH=build/python:tests/python $(VENV)/bin/pytest -p scipy_plugin -rfE --junitxml=build/scipy.xml
	@$(LIST_SKIPS) build/pytest.xml build/scipy.xml
ifneq ($(TORCH_PYTHON),)
	PYTHONPATH=build/python $(TORCH_PYTHON) -m pytest -p torch -k torch -rfE --ignore tests/python/test_jax.py \
	  --junitxml=build/torch.xml
	@$(LIST_SKIPS) build/torch.xml
endif

$(NVRTC_12): | $(VENV)/ready
	$(VENV)/bin/pip install --quiet --target build-nvrtc nvidia-cuda-nvrtc-cu12==12.4.127

packages: $(VENV)/ready $(NVRTC_12) ## Make a .deb, a tarball and a wheel in build/packages
	@tools/install-packages $(BUILD_PACKAGES) dpkg-dev file
	cmake $(PACKAGE_OPTIONS) --preset tools -B build-packages
	cmake --build build-packages -j $(JOBS)
	rm -rf build/packages build/wheel
	cpack --config build-packages/CPackConfig.cmake -B build/packages
	CMAKE_ARGS='$(PACKAGE_OPTIONS)' $(VENV)/bin/pip wheel --no-deps --config-settings build-dir=build-wheel --wheel-dir build/wheel .
	PATH='$(CURDIR)/$(VENV)/bin':"$$PATH" auditwheel repair --wheel-dir build/packages build/wheel/*.whl

test-packages: packages ## Use the wheel, and FetchContent and pip on the last commit. Each builds the library again
	tests/packaging/check.sh wheel build/packages/*.whl
	tests/packaging/check.sh fetch
	tests/packaging/check.sh pip

sweep: build ## Run the long accuracy sweeps
	build/bin/skipper verify -q c2c,r2c,c2r f64,f32,f16 1..4096 batch=3
	build/bin/skipper verify -q --list tests/accuracy/long-lengths.txt
	build/bin/skipper verify -q --random 2000 --seed 11 --elements 1048576
	for machine in sm_90 gfx942 miniature; do \
	  build/bin/skipper-emulated $$machine verify -q --random 150 --seed 12 && \
	  build/bin/skipper-emulated $$machine verify -q --planning quick c2c,r2c,c2r f64,f32 1..1024 batch=2 || exit; \
	done

applications: build ## Run Debian's Quantum ESPRESSO, CP2K, MPB, GROMACS and Octave, plainly and under `skipper run`
	@tools/install-packages quantum-espresso quantum-espresso-data cp2k mpb-mpi gromacs octave
	tests/fftw/applications.sh build/bin/skipper

bench-cpu: build ## Time the CPU's shapes on OMP_NUM_THREADS threads, beside an FFTW and a ducc0 built for this processor
	@tools/install-packages python3-pip
	bench/build_peers.sh build-peers
	LD_LIBRARY_PATH=build-peers/lib build/bin/skipper bench --backend cpu --native --list bench/cpu-shapes.tsv

neon: deps ## Build for AArch64, and check the accuracy of the NEON kernels under qemu-user
	@tools/install-packages g++-aarch64-linux-gnu qemu-user
	tests/cpu/neon.sh

# Warnings are for the compiler that builds: clang also finds some inside libstdc++.
lint: deps $(VENV)/ready ## Check format and style
	@tools/install-packages $(LINT_PACKAGES)
	@echo clang-format-19 && clang-format-19 --dry-run --Werror $(SOURCES)
	@! git grep -nE '\b(dlopen|dl_iterate_phdr)\(|std::[a-z_]*mutex' -- 'src/*pp' ':!src/infra' || \
	  ! echo 'That is not safe across fork: use src/infra/loader.hpp or fork.hpp'
	shellcheck .ci/run tools/install-packages $(shell git ls-files '*.sh')
	$(VENV)/bin/ruff format --check $(PYTHON_SOURCES)
	$(VENV)/bin/ruff check $(PYTHON_SOURCES)
	$(VENV)/bin/mypy $(PYTHON_SOURCES)
	$(CONFIGURE) release
	run-clang-tidy-19 -p build -j $(JOBS) -quiet -extra-arg=-w -source-filter '.*\.(c|cpp)$$' \
	  $(filter %.c %.cpp,$(SOURCES))

# The preset turns off intercept_tls_get_addr, with which the leak check can crash on libraries opened at run time.
asan: deps ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(CONFIGURE) asan
	cmake --build build-asan -j $(JOBS)
	ctest --preset asan --output-junit '$(CURDIR)/build-asan/ctest.xml'
	@$(LIST_SKIPS) build-asan/ctest.xml

# libgomp is not instrumented, so its threads would give false reports. The sanitizer needs fixed addresses.
tsan: deps ## Run the tests of threads and of background compilation under ThreadSanitizer
	$(CONFIGURE) tsan
	setarch -R cmake --build build-tsan -j $(JOBS) --target $(THREADED_TESTS)
	for tests in $(THREADED_TESTS:%=build-tsan/bin/%); do \
	  OMP_NUM_THREADS=1 TSAN_OPTIONS=die_after_fork=0 setarch -R $$tests --gtest_brief=1 \
	    --gtest_filter='*Thread*:Background.*' --gtest_output=xml:$$tests.xml || exit; \
	done
	@$(LIST_SKIPS) $(THREADED_TESTS:%=build-tsan/bin/%.xml)

fuzz: deps ## Run each fuzzer for FUZZ_SECONDS
	@tools/install-packages $(FUZZ_PACKAGES)
	$(CONFIGURE) fuzz
	cmake --build build-fuzz -j $(JOBS) --target fuzzers
	for fuzzer in build-fuzz/bin/*_fuzzer; do \
	  corpus=build-fuzz/corpus/$${fuzzer##*/} && mkdir -p $$corpus && \
	  split -l 1 --filter='tr -d "\n" > $$FILE' tests/fuzz/examples.txt $$corpus/example- && \
	  $$fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
	    -artifact_prefix=build-fuzz/ $$corpus || exit; \
	done

clean: ## Remove every build folder
	rm -rf build build-*
