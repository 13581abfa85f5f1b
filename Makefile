# Short cuts over CMakePresets.json. Each target first installs the Debian or Ubuntu packages that it lacks.

BUILD_PACKAGES := g++ cmake ninja-build pkgconf libfmt-dev libcli11-dev libsqlite3-dev libxxhash-dev libfftw3-dev
TEST_PACKAGES := libgtest-dev libboost-context-dev locales
LINT_PACKAGES := git clang-format-19 clang-tidy-19 libomp-19-dev shellcheck
FUZZ_PACKAGES := clang-19 libclang-rt-19-dev libomp-19-dev

PROBLEM ?= c2c f32 128x128x128
FUZZ_SECONDS ?= 120
# For CMake, such as -DSKIPPER_WERROR=ON.
OPTIONS ?=
THREADED_TESTS := compat_tests driver_fault_tests

SOURCES = $(shell git ls-files '*.cpp' '*.hpp' '*.c' '*.h' '*.cu' '*.cuh')
PYTHON_SOURCES = $(shell git ls-files '*.py' '*.pyi')
JOBS = $(shell nproc)
CONFIGURE = cmake $(if $(shell command -v ccache),-DCMAKE_CXX_COMPILER_LAUNCHER=ccache) $(OPTIONS) --preset

.PHONY: help deps run build test sweep lint asan tsan fuzz clean

help: ## List these targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile

deps: ## Install what is missing to build, run and test
	@tools/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)

run: deps ## Check and time one transform (PROBLEM) on the best device present
	$(CONFIGURE) release
	cmake --build build -j $(JOBS) --target skipper_command
	build/bin/skipper bench $(PROBLEM)

build: deps ## Build the libraries, tools and tests in build/
	$(CONFIGURE) release
	cmake --build build -j $(JOBS)

test: build ## Run the tests
	ctest --preset release

sweep: build ## Run the long accuracy sweeps
	build/bin/skipper verify -q c2c,r2c,c2r f64,f32,f16 1..4096 batch=3
	build/bin/skipper verify -q --list tests/accuracy/long-lengths.txt
	build/bin/skipper verify -q --random 2000 --seed 11 --elements 1048576
	for machine in sm_90 gfx942 miniature; do \
	  build/bin/skipper-emulated $$machine verify -q --random 150 --seed 12 && \
	  build/bin/skipper-emulated $$machine verify -q --planning quick c2c,r2c,c2r f64,f32 1..1024 batch=2 || exit; \
	done

lint: deps ## Check format and style
	@tools/install-packages $(LINT_PACKAGES)
	@echo clang-format-19 && clang-format-19 --dry-run --Werror $(SOURCES)
	shellcheck .ci/run tools/install-packages $(shell git ls-files '*.sh')
ifneq ($(shell git ls-files '*.py' 2>/dev/null),)
	@tools/install-packages python3-venv
	python3 -m venv build-lint && build-lint/bin/pip install -q ruff mypy
	build-lint/bin/ruff format --check $(PYTHON_SOURCES) && build-lint/bin/ruff check $(PYTHON_SOURCES)
	build-lint/bin/mypy $(PYTHON_SOURCES)
endif
	$(CONFIGURE) release
	run-clang-tidy-19 -p build -j $(JOBS) -quiet -extra-arg=-Wno-unknown-warning-option -source-filter '.*\.(c|cpp)$$' \
	  $(filter %.c %.cpp,$(SOURCES))

asan: deps ## Run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
	$(CONFIGURE) asan
	cmake --build build-asan -j $(JOBS)
	ctest --preset asan

# libgomp is not instrumented, so its threads would give false reports. The sanitizer needs fixed addresses.
tsan: deps ## Run the tests with Thread in their name under ThreadSanitizer
	$(CONFIGURE) tsan
	setarch -R cmake --build build-tsan -j $(JOBS) --target $(THREADED_TESTS)
	for tests in $(THREADED_TESTS:%=build-tsan/bin/%); do \
	  OMP_NUM_THREADS=1 setarch -R $$tests --gtest_brief=1 --gtest_filter='*Thread*' || exit; \
	done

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
