name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: brew install eigen catch2 nlohmann-json boost
      - run: >
          cmake -S . -B build -DLINREG_BUILD_TESTS=ON -DCMAKE_OSX_DEPLOYMENT_TARGET=13.3
          -DCMAKE_CXX_FLAGS="-isystem $(brew --prefix boost)/include"
      - run: cmake --build build --parallel 2 --target unit_tests
      - run: ctest --test-dir build -L unit --output-on-failure

  msvc:
    runs-on: windows-latest
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: vcpkg install --triplet x64-windows "linreg[json]" catch2 boost-multiprecision --overlay-ports=ports
      - run: cmake -S . -B build -DLINREG_BUILD_TESTS=ON --toolchain "$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
      - run: cmake --build build --config Release --target unit_tests
      - run: ctest --test-dir build -C Release -L unit --output-on-failure
