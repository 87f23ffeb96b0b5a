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
  cmake --build "$folder" -j "$jobs" --target ${targets:-unit_tests}
  ctest --test-dir "$folder" -j "$jobs" --output-on-failure --no-tests=error -L "${tests:-unit}"
}

all=(clang-fast-math libcxx current sanitizers threads one-lane native aarch64 no-avx)
for name in "${@:-${all[@]}}"; do
  echo "== $name"
  case $name in
    clang-fast-math)  # the accuracy promise alone; ./run test does the same with GCC
      need_packages "${clang_packages[@]}"
      targets=fast_math_tests tests=fast_math check "$name" "" $clang
      ;;
    libcxx)  # whose from_chars reads no doubles before version 20
      need_packages "${clang_packages[@]}" libc++-19-dev libc++abi-19-dev
      check "$name" "-O0 -stdlib=libc++" $clang -DLINREG_TEST_TABLES=OFF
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
    one-lane) check "$name" "-O0 -DLINREG_NO_VECTOR_EXTENSIONS" $no_openmp ;;
    native)  # GCC 12 warns falsely of the AVX-512 intrinsics that Eigen then uses
      check "$name" "-O2 -march=native -Wno-maybe-uninitialized -Wno-uninitialized"
      ;;
    aarch64)
      need_packages g++-aarch64-linux-gnu qemu-user
      check "$name" "-O1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
        -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu"
      ;;
    no-avx)  # the programs of ./run test, on a CPU of 2008
      need_packages qemu-user
      ./run test -R double_word > /dev/null
      qemu-x86_64 -cpu Nehalem build/main/tests/unit_tests --filenames-as-tags "[#accuracy_test]~[reference],[#fit_test]"
      ;;
    *) echo "There is no setting named $name; there are: ${all[*]}" >&2; exit 2 ;;
  esac
done
