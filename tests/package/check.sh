#!/usr/bin/env bash
# check.sh WAY SOURCE COMPILER EIGEN_INCLUDE: a project outside the checkout gets linreg in one of the
# documented ways, and runs the peak-demand fit.
set -euo pipefail
way=$1 source=$2 eigen=$4
export CXX=$3 CMAKE_GENERATOR=Ninja
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source/tests/package/consumer" .

build() {
  cmake -S consumer -B out -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@"
  cmake --build out
  # Nothing but include folders, the standard and OpenMP may reach a user's command line.
  if grep '"command"' out/compile_commands.json | grep -oE ' -[DOWmf][^ ]*' | grep -v fopenmp; then exit 1; fi
}
package() {
  cmake -S "$source" -B linreg
  (cd linreg && cpack -G "$1")
}

case $way in
  moved_prefix)
    cmake -S "$source" -B linreg
    cmake --install linreg --prefix first
    mv first moved
    build -DHOW=find_package -DCMAKE_PREFIX_PATH="$work/moved"
    grep -q fopenmp out/compile_commands.json
    ;;
  fetch_content)
    mkdir repository
    cp -r "$source"/{CMakeLists.txt,cmake,include} repository
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm copy
    build -DHOW=FetchContent -DFROM="file://$work/repository"
    ;;
  subdirectory)
    build -DHOW=add_subdirectory -DFROM="$source" -DEIGEN_INCLUDE="$eigen" -DLINREG_USE_OPENMP=OFF
    if grep fopenmp out/compile_commands.json; then exit 1; fi
    ;;
  tarball)
    package TGZ
    tar -xf linreg/linreg-*.tar.gz
    mkdir out
    "$CXX" -std=c++20 consumer/main.cpp $(PKG_CONFIG_PATH=$(echo "$work"/linreg-*/share/pkgconfig) pkg-config --cflags --libs linreg) -o out/consumer
    ;;
  deb)
    package DEB
    dpkg-deb -x linreg/*.deb root
    cmp "$source/LICENSE" root/usr/share/doc/liblinreg-dev/copyright
    build -DHOW=find_package -DCMAKE_PREFIX_PATH="$work/root/usr"
    ;;
esac
out/consumer "$source/data/data.txt" | grep '^4.25067 GW'
