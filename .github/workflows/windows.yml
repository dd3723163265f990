# Builds the zip on Debian, and runs tests/windows on Windows itself, with Intel's CPU driver.
# It has not been run: `make test-windows` runs the same tests under Wine.
name: windows
on: [push, pull_request, workflow_dispatch]
permissions: {contents: read}
jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: make windows OPTIONS=-DCLSAN_WERROR=ON
      - run: scripts/windows-libraries build/windows-libraries driver
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            build/clsan-*-windows-x64.zip
            build/windows-libraries/driver
            build/windows-libraries/include
            build/windows-libraries/lib/libOpenCL.a

  test:
    needs: build
    runs-on: windows-2022
    timeout-minutes: 90
    steps:
      # The stored captures must keep their bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {name: windows, path: build}
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install pytest pytest-xdist numpy pillow soundfile pefile pyopencl
      - name: Register the driver
        run: |
          $driver = "$PWD\build\windows-libraries\driver"
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /v "$driver\intelocl64.dll" /t REG_DWORD /d 0 /f
          Add-Content $env:GITHUB_PATH $driver
      - run: python -X utf8 -m pytest -n auto -c tests/windows/pytest.ini tests/windows
