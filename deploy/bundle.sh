#!/usr/bin/env bash
# Packs the built server, command line, benchmark and picture tests with their libraries. Use it
# through ./run bundle. With --unpacked it only fills the folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

name=scenecast-$(build/bin/scenecast --version)-$(uname -m)
folder=build/bundle/$name
rm -rf build/bundle
mkdir -p "$folder"/{bin,lib/fallback,licenses}

glibc='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|util|anl))\.so'
# The host's drivers load these into the same process, and may need a newer one than ours. So the
# host's comes first, and ours stands in only where it has none.
shared='^lib(EGL|OpenGL|GLdispatch|drm|va|va-drm|va-x11|vdpau|OpenCL|X.*|xcb.*|stdc\+\+|gcc_s|z|zstd'
shared+='|lzma|expat|ffi|xml2|bsd|md)\.so'
host=/usr/lib/$(uname -m)-linux-gnu:/usr/lib64:/usr/lib

# FFmpeg and SDL link these for what Scenecast never asks of them. With what they need, they would be
# half of the bundle.
optional='^lib(rsvg|cairo|g(lib|object)-|codec2|SvtAv1|rav1e|jxl|zvbi|vpx|xvid|theora|webp|openjp2'
optional+='|mfx|xml2|bluray|chromaprint|openmpt|gme|srt|ssh|zmq|rabbitmq|rist|samplerate)'

# stub LIBRARY PATH: makes a library with the same symbols, whose functions all return 0.
stub() {
  nm --dynamic --defined-only "$2" | awk -v versions=build/bundle/stub.map '
    $2 != "A" && $3 !~ /^_(init|fini|end|edata|_bss_start)($|@)/ && $3 !~ /[^@]@[^@]/ {
      split($3, name, "@@")
      printf "long f%d(void) __asm__(\"%s\");\nlong f%d(void) { return 0; }\n", NR, name[1], NR
      if (name[2] != "") symbols[name[2]] = symbols[name[2]] name[1] ";"
    }
    END {
      print "STUB {};" > versions
      for (version in symbols) print version " {" symbols[version] "};" > versions
    }' > build/bundle/stub.c
  cc -shared -fPIC -O1 -s -nostdlib build/bundle/stub.c -o "$folder/lib/stub-$1" \
    "-Wl,-soname,stub-$1,--version-script,build/bundle/stub.map"
}

# trim_icu_data PATH: keeps Unicode's own tables and the rules that break lines. The rest, which is
# locales, old encodings and the words of Chinese and Japanese, would be an eighth of the bundle.
trim_icu_data() {
  local version=${1##*.}
  local data=build/bundle/icudt${version}l.dat
  objcopy --output-target binary --only-section .rodata "$1" "$data"
  icupkg --list "$data" |
    awk '/cjdict|^unames|^coll/ || !/^brkitr|\.(icu|nrm)$/' > build/bundle/unused.txt
  icupkg --remove build/bundle/unused.txt --ignore-deps "$data" 2> build/bundle/icupkg.log
  genccode --assembly gcc --entrypoint "icudt$version" --destdir build/bundle "$data" > /dev/null
  cc -shared -s -nostdlib "${data%.dat}_dat.S" -o "$1" "-Wl,-soname,${1##*/}"
}

# add_libraries COPY ORIGINAL: adds those that it needs, and theirs.
add_libraries() {
  local library path copy found
  found=$(ldd "$2")
  for library in $(patchelf --print-needed "$2"); do
    [[ $library =~ $glibc ]] && continue
    path=$(awk -v name="$library" '$1 == name { print $3 }' <<< "$found")
    if [[ $1 =~ /lib(av|SDL2)[^/]*$ && $library =~ $optional ]]; then
      [[ -e $folder/lib/stub-$library ]] || stub "$library" "$path"
      patchelf --replace-needed "$library" "stub-$library" "$1"
      continue
    fi
    copy=$folder/lib/$library
    [[ $library =~ $shared ]] && copy=$folder/lib/fallback/$library
    [[ -e $copy ]] && continue
    cp --dereference "$path" "$copy"
    [[ -z $(patchelf --print-rpath "$copy") ]] || patchelf --remove-rpath "$copy"
    echo "*/$(basename "$(realpath "$path")")" >> build/bundle/patterns
    add_libraries "$copy" "$path"
  done
}

for program in scenecast-server scenecast-convert scenecast-convert-solid scenecast scenecast-bench \
  scenecast-integration-tests; do
  strip -o "$folder/bin/$program" "build/bin/$program"
  # An RPATH, unlike a RUNPATH, holds for the libraries' libraries too.
  patchelf --force-rpath --set-rpath "\$ORIGIN/../lib:$host:\$ORIGIN/../lib/fallback" \
    "$folder/bin/$program"
  add_libraries "$folder/bin/$program" "build/bin/$program"
done
trim_icu_data "$folder"/lib/libicudata.so.*
cp deploy/check-gpu.sh "$folder/bin/check-gpu"
mkdir "$folder/share"
cp --recursive --parents client-sdk/examples/scenes "$folder/share"

{
  xargs -a build/bundle/patterns dpkg-query --search | cut -d: -f1
  # These are compiled in.
  printf '%s\n' fonts-dejavu-core libboost-dev libcgal-dev libcli11-dev libglm-dev libgtest-dev \
    nlohmann-json3-dev
} | sort -u | while read -r package; do
  cp "/usr/share/doc/$package/copyright" "$folder/licenses/$package"
  dpkg-query --show --showformat '${Package} ${Version}\n' "$package"
done > "$folder/licenses/versions.txt"

[[ ${1:-} != --unpacked ]] || exit 0
# The programs have much in common, and lie farther apart than the preset looks.
filters=("--lzma2=preset=9e,dict=192MiB")
[[ $(uname -m) == x86_64 ]] && filters=(--x86 "${filters[@]}")
tar --create --sort=name --owner=0 --group=0 --directory build/bundle "$name" |
  xz "${filters[@]}" > "build/$name.tar.xz"
kilobytes=$(($(stat --format %s "build/$name.tar.xz") / 1000))
echo "Wrote build/$name.tar.xz, of $kilobytes kB."
if ((kilobytes > 55000)); then
  echo "That is over the 55 MB that the bundle may have." >&2
  exit 1
fi
