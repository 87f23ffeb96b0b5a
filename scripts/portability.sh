#!/usr/bin/env bash
# portability.sh [NAME...]: builds and runs the unit tests in other settings; by default, in all.
set -euo pipefail
source scripts/setup.sh
need_packages "${build_packages[@]}"

clang_packages=(clang-19 libomp-19-dev libclang-rt-19-dev)
clang=-DCMAKE_CXX_COMPILER=clang++-19
no_openmp=-DLINREG_USE_OPENMP=OFF

# check NAME FLAGS [CMAKE OPTION...]. The variables `targets` and `tests` narrow it.
check() {
  local folder=build/portability/$1 flags=$2
  shift 2
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DLINREG_BUILD_TESTS=ON -DLINREG_WERROR=ON \
    -DLINREG_REFERENCE_DATA="$reference_data" -DCMAKE_CXX_FLAGS="$flags" "$@" > /dev/null
  cmake --build "$folder" -j "$jobs" --target ${targets:-unit_tests} -- -k 0
  OMP_WAIT_POLICY=passive ctest --test-dir "$folder" -j "$jobs" --output-on-failure --no-tests=error -L "${tests:-unit}"
}

# cross NAME FLAGS TRIPLE PROCESSOR: for another kind of Linux, under qemu.
cross() {
  need_packages "g++-$3" qemu-user
  check "$1" "$2" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$4" -DCMAKE_CXX_COMPILER="$3-g++" \
    "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-$4;-L;/usr/$3"
}

# For a compiler with system headers of its own: a prefix with just the header-only libraries.
headers=$PWD/build/portability/headers
link_headers() {
  mkdir -p "$headers"/{include,lib,share/cmake}
  ln -sf /usr/include/{eigen3,catch2,nlohmann} "$headers/include"
  ln -sf /usr/lib/libCatch2WithMain.a "$headers/lib"  # which only has to exist
  cp -r /usr/share/eigen3 "$headers/share"
  cp -r /usr/lib/cmake/Catch2 /usr/share/cmake/nlohmann_json "$headers/share/cmake"
}

all=(standard-quick clang-fast-math no-avx standard small-stack gcc-11 clang-14 current libcxx sanitizers threads native
  aarch64 arm32 windows wasm)
for name in "${@:-${all[@]}}"; do
  echo "== $name"
  case $name in
    clang-fast-math)  # the accuracy promise alone; ./run test does the same with GCC
      need_packages "${clang_packages[@]}"
      targets=fast_math_tests tests=fast_math check "$name" "" $clang
      ;;
    libcxx)
      need_packages "${clang_packages[@]}" libc++-19-dev libc++abi-19-dev
      check "$name" "-O0 -stdlib=libc++" $clang
      ;;
    current)  # the newest GCC, Eigen 5 and Catch2 3
      prefix=$PWD/build/portability/conda
      need_environment "$prefix" gxx_linux-64 "eigen>=5" "catch2>=3" nlohmann_json
      check "$name" "-O0" -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-g++" -DCMAKE_PREFIX_PATH="$prefix"
      ;;
    sanitizers)  # LLVM's OpenMP leaks when a team grows; two frames excuse only its own blocks
      need_packages "${clang_packages[@]}"
      ASAN_OPTIONS=malloc_context_size=2 LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.txt \
        check "$name" "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all" $clang
      ;;
    threads)  # Archer tells the sanitizer how OpenMP synchronises
      need_packages "${clang_packages[@]}"
      OMP_TOOL_LIBRARIES=/usr/lib/llvm-19/lib/libarcher.so TSAN_OPTIONS=ignore_noninstrumented_modules=1 \
        check "$name" "-O1 -fsanitize=thread" $clang
      ;;
    standard-quick)  # as any other compiler sees it
      targets="docs_tests fast_math_tests" tests="docs|fast_math" check "$name" "-O0 -DLINREG_STANDARD_CPP" $no_openmp
      ;;
    standard) check "$name" "-O1 -DLINREG_STANDARD_CPP" $no_openmp ;;
    small-stack) targets=small_stack_test tests=stack check "$name" "" -DLINREG_TEST_STACK=ON ;;
    gcc-11)
      need_packages g++-11
      check "$name" "" -DCMAKE_CXX_COMPILER=g++-11
      ;;
    clang-14)
      need_packages clang-14
      check "$name" "-O0" -DCMAKE_CXX_COMPILER=clang++-14 $no_openmp
      ;;
    native)  # GCC 12 warns falsely of the AVX-512 intrinsics that Eigen then uses
      check "$name" "-O2 -march=native -Wno-maybe-uninitialized -Wno-uninitialized"
      ;;
    aarch64) cross "$name" -O1 aarch64-linux-gnu aarch64 ;;
    arm32)  # which has no quadruple precision for the tests' oracle
      need_packages libboost-dev
      cross "$name" "-O1 -Wno-psabi" arm-linux-gnueabihf arm
      ;;
    windows)
      need_packages g++-mingw-w64-x86-64-posix wine wine64
      link_headers
      export WINEPREFIX=$PWD/build/portability/wine WINEDEBUG=-all
      mkdir -p "$WINEPREFIX"
      wineserver --persistent  # or a test can start just as the server leaves
      trap 'wineserver --kill' EXIT
      wineboot --init > /dev/null 2>&1
      check "$name" "-O1 -Wa,-mbig-obj" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix \
        -DCMAKE_PREFIX_PATH="$headers" -DCMAKE_EXE_LINKER_FLAGS=-static -DOpenMP_gomp_LIBRARY="$(x86_64-w64-mingw32-g++-posix -print-file-name=libgomp.a)" \
        -DCMAKE_CROSSCOMPILING_EMULATOR=wine
      ;;
    wasm)  # and every call on a stack of 48 KB
      prefix=${LINREG_EMSCRIPTEN:-$PWD/build/portability/emscripten}
      need_environment "$prefix" emscripten nodejs
      link_headers
      PATH=$prefix/bin:$PATH targets="unit_tests small_stack_test" tests="unit|stack" check "$name" "-O1 -fwasm-exceptions" \
        --toolchain "$prefix"/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake $no_openmp -DLINREG_TEST_STACK=ON \
        -DCMAKE_PREFIX_PATH="$headers" -DCMAKE_FIND_ROOT_PATH="$headers" \
        -DCMAKE_EXE_LINKER_FLAGS="-sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_OVERFLOW_CHECK=2"
      ;;
    no-avx)  # the programs of ./run test, on a CPU of 2008
      need_packages qemu-user
      ./run test -R double_word > /dev/null
      qemu-x86_64 -cpu Nehalem build/main/tests/unit_tests --filenames-as-tags "[#accuracy_test]~[reference],[#fit_test]"
      ;;
    *) echo "There is no setting named $name; there are: ${all[*]}" >&2; exit 2 ;;
  esac
done
