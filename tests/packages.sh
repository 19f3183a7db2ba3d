#!/usr/bin/env bash
# Uses the SDK as another project does: installed, from git, and with nothing but scenecast::client's
# libraries. Use it through ./run test packages. The second takes the last commit.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r client-sdk/examples/quickstart "$scratch"
# The SDK must also link into a shared library.
cat >> "$scratch/quickstart/CMakeLists.txt" <<'EOF'
add_library(plugin SHARED main.cc)
target_link_libraries(plugin PRIVATE scenecast::client $<TARGET_NAME_IF_EXISTS:scenecast::decode>)
EOF

# quickstart BUILD_FOLDER CMAKE_OPTION...
quickstart() {
  cmake -S "$scratch/quickstart" -B "$scratch/$1" -G Ninja "${@:2}" > /dev/null
  ninja -C "$scratch/$1" -j "$(nproc)" --quiet
}

echo "== find_package, on the Debian packages, unpacked somewhere else"
for package in build/packages/*.deb; do dpkg-deb --extract "$package" "$scratch/root"; done
quickstart installed "-DCMAKE_PREFIX_PATH=$scratch/root/usr"
export PATH=$scratch/root/usr/bin:$PATH
SCENECAST_TEST_SERVER=process ctest --test-dir "$scratch/installed" --output-on-failure --no-tests=error

echo "== FetchContent, where pkg-config knows nothing of FFmpeg and CMake nothing of Filament"
mkdir "$scratch/pc"
IFS=: read -ra folders <<< "$(pkg-config --variable pc_path pkg-config)"
for folder in "${folders[@]}"; do
  [[ ! -d $folder ]] || find "$folder" -name '*.pc' ! -name 'libav*' -exec ln -sf -t "$scratch/pc" {} +
done
PKG_CONFIG_LIBDIR=$scratch/pc quickstart fetched "-DSCENECAST_GIT=file://$checkout" \
  -DCMAKE_DISABLE_FIND_PACKAGE_filament=ON --no-warn-unused-cli
[[ ! -e $scratch/fetched/room_test ]]

echo "== Both programs, against the installed server"
coproc server { scenecast-server --listen 127.0.0.1:0 --stop-with-stdin; }
read -r line <&"${server[0]}"
export SCENECAST_SERVER=${line#listening on }
for build in installed fetched; do
  (cd "$scratch/$build" && ./quickstart)
  if ldd "$scratch/$build/quickstart" | grep -E 'libav|filament'; then exit 1; fi
done
scenecast compare "$scratch"/{installed,fetched}/room.png

echo "== The Python package, from its wheel, its folder and git, each in a fresh environment"
cp -r client-sdk/python "$scratch/python"
cp -r client-sdk/examples/python "$scratch/examples"
for source in "$scratch/python" "git+file://$checkout#subdirectory=client-sdk/python" "$checkout"/build/packages/*.whl; do
  # Debian's packages stand in for an index.
  /usr/bin/python3 -m venv --clear --system-site-packages --without-pip "$scratch/venv"
  "$scratch/venv/bin/python" -m pip install --quiet --no-index --no-build-isolation "$source"
  (cd "$scratch/examples" && SCENECAST_TEST_SERVER=process ../venv/bin/python -m pytest --quiet)
done
for example in arm dataset; do
  (cd "$scratch/examples" && ../venv/bin/python $example.py | tail -n 1)
done

echo "== The web SDK's package, in a strict TypeScript project"
mkdir -p "$scratch/site/node_modules/scenecast"
tar --extract --strip-components 1 --file build/packages/scenecast-*.tgz --directory "$scratch/site/node_modules/scenecast"
# Its own dependencies are found further up.
ln -s "$checkout/node_modules" "$scratch/node_modules"
cp client-sdk/examples/web/paint.ts "$scratch/site/paint.mts"
cd "$scratch/site"
echo '{"compilerOptions": {"strict": true, "skipLibCheck": true, "module": "nodenext",
  "target": "es2022", "types": []}, "files": ["paint.mts"]}' > tsconfig.json
"$checkout/node_modules/.bin/tsc"
"$checkout/node_modules/.bin/esbuild" --bundle --format=esm --log-level=error paint.mjs > bundle.js
grep -q 'customElements.define' bundle.js
