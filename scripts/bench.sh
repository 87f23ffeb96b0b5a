#!/usr/bin/env bash
# bench.sh native|avx2 [SECTION...]: builds and runs the benchmark. Tables go to standard output.
set -euo pipefail
source scripts/setup.sh
level=$1
shift

peers=${LINREG_PEERS:-$PWD/build/peers}
need_packages "${build_packages[@]}" gnuplot-nox
need_environment "$peers" python numpy scipy scikit-learn statsmodels polars \
  openblas "libblas=*=*openblas" gsl r-base r-glmnet r-quantreg r-sandwich r-data.table r-fixest r-mgcv
need_environment "$peers-onedal" scikit-learn-intelex "scikit-learn<1.8" statsmodels polars
need_environment "$peers-tabmat" tabmat formulaic scikit-learn statsmodels polars

# Either of these would hold OpenBLAS to an older CPU's kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
avx2=OFF
if [ "$level" = avx2 ]; then
  avx2=ON
  # With the larger cache of a newer CPU, OpenBLAS 0.3.34 crashes in its Haswell kernels.
  export OPENBLAS_CORETYPE=Haswell OPENBLAS_L2_SIZE=512 MKL_ENABLE_INSTRUCTIONS=AVX2
fi
cmake -S . -B "build/bench-$level" -G Ninja --log-level=ERROR -DLINREG_BUILD_BENCHMARKS=ON -DLINREG_BENCH_AVX2=$avx2 \
  -DLINREG_PEERS_PREFIX="$peers" -DLINREG_REFERENCE_DATA="$reference_data" > /dev/null
cmake --build "build/bench-$level" -j "$jobs" >&2
"build/bench-$level/benchmarks/bench" "$@"
