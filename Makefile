# A front for CMake. BUILD is the build folder, and OPTIONS are passed to cmake. PREFIX is
# where `make install` puts clsan.
BUILD ?= build
OPTIONS ?=
JOBS ?= $(shell nproc)
# Where `make windows` keeps what it fetches.
WINDOWS_LIBRARIES ?= $(BUILD)/windows-libraries

.PHONY: all demo check test test-threads bench install deb wheel windows test-windows clean

all:
	@cmake -S . -B $(BUILD) --log-level=WARNING $(OPTIONS)
	@cmake --build $(BUILD) --parallel $(JOBS) -- --no-print-directory

demo:
	@scripts/install-packages build driver
	@$(MAKE) --no-print-directory all
	@echo; echo '$$ clsan tomography demo/faulty.cl'
	@$(BUILD)/bin/clsan $(BUILD)/demo/tomography demo/faulty.cl; test $$? = 66
	@echo; echo '$$ clsan tomography demo/fixed.cl'
	@$(BUILD)/bin/clsan $(BUILD)/demo/tomography demo/fixed.cl

# While working: the unit tests, and a slice of the others.
check:
	@PYTEST_ADDOPTS='-m quick' $(MAKE) --no-print-directory test

test-threads:
	@PYTEST_ADDOPTS="-k 'thread or test_waits'" $(MAKE) --no-print-directory test \
	    BUILD=$(BUILD)-threads OPTIONS='-DCLSAN_SANITIZE_THREADS=ON $(OPTIONS)'

test:
	@scripts/install-packages build test
	@$(MAKE) --no-print-directory all OPTIONS='-DCLSAN_TESTS=ON $(OPTIONS)'
	@CLSAN_BUILD=$(BUILD) scripts/run-tests

bench: all
	bench/run.py --build $(BUILD)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix '$(PREFIX)')

deb:
	@scripts/install-packages build deb
	@$(MAKE) --no-print-directory all
	cpack --config $(BUILD)/CPackConfig.cmake

wheel:
	@scripts/install-packages build wheel
	@$(MAKE) --no-print-directory all $(BUILD)/wheel-tools/bin/auditwheel
	@. $(BUILD)/wheel-tools/bin/activate && python scripts/build_wheel.py $(BUILD)

$(BUILD)/wheel-tools/bin/auditwheel:
	@/usr/bin/python3 -m venv $(BUILD)/wheel-tools
	@$(BUILD)/wheel-tools/bin/pip install -q --no-compile 'auditwheel>=6.5' patchelf \
	    scikit-build-core wheel

windows:
	@scripts/install-packages build windows
	@JOBS=$(JOBS) scripts/windows-libraries $(WINDOWS_LIBRARIES)
	@$(MAKE) --no-print-directory all BUILD=$(BUILD)/windows OPTIONS='$(OPTIONS) \
	    --toolchain cmake/windows/toolchain.cmake -DCMAKE_FIND_ROOT_PATH=$(abspath $(WINDOWS_LIBRARIES))'
	cpack --config $(BUILD)/windows/CPackConfig.cmake -B $(BUILD)

test-windows: windows
	@scripts/install-packages wine
	@scripts/windows-libraries $(WINDOWS_LIBRARIES) driver wine \
	    $(if $(shell command -v micromamba),python)
	@CLSAN_BUILD=$(BUILD) CLSAN_WINDOWS_LIBRARIES=$(WINDOWS_LIBRARIES) scripts/run-windows-tests

clean:
	rm -rf $(BUILD)
