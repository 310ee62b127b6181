#!/usr/bin/env bash
# The structure that doc/architecture.md describes. It reports every broken rule before it fails.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
export LC_ALL=C
cd "$DART_TEST_SOURCE"
layers=(base network job hardware domain bind map launch check discover live hosted run mpi preload)
num_broken=0

# rule SENTENCE BREACHES
rule() {
  [[ -n $2 ]] || return 0
  printf 'Broken: %s\n  %s\n' "$1" "${2//$'\n'/$'\n  '}"
  ((++num_broken))
}

# Prints "FILE HEADER" for each #include, with a header of ours as its path in the repository.
list_includes() {
  local file header folder
  grep -roP --include='*.[ch]' '^\s*#\s*include\s*["<]\K[^">]+' dart-if dart-impl tools |
    while IFS=: read -r file header; do
      for folder in "${file%/*}" dart-impl tools; do
        [[ -f $folder/$header ]] || continue
        header=$folder/$header
        [[ $header != *../* ]] || header=$(realpath --relative-to=. "$header")
        break
      done
      echo "$file $header"
    done
}

# Prints "SOURCE SYMBOL TYPE". The list of compile commands has no objects of deleted sources.
list_symbols() {
  jq -r '.[] | [(.file | ltrimstr(env.DART_TEST_SOURCE + "/")),
                .directory + "/" + (.command | capture(" -o (?<o>\\S+)").o)]
         | select(.[1] | ltrimstr(env.DART_TEST_BUILD) | test("^/(dart-impl|tools)/"))
         | select(.[0] | test("^(dart-impl|tools)/")) | @tsv' \
    "$DART_TEST_BUILD/compile_commands.json" >"$scratch/objects"
  cut -f2 "$scratch/objects" | xargs -d '\n' nm -gPA |
    awk -F '\t|: ' 'NR == FNR { source[$2] = $1; next } { print source[$1], $2 }' "$scratch/objects" -
}

# Prints "SOURCE USED SYMBOL", where USED is the source that defines the symbol, or else the symbol.
# A program's own definition comes first. The preload's MPI_ names count as MPI's.
list_calls() {
  awk 'function owner(file, parts) {
         split(file, parts, "/")
         return parts[1] == "tools" && parts[2] ~ /^dart-/ ? parts[2] : ""
       }
       NR == FNR { if ($3 !~ /[Uwv]/ && tolower($2) !~ /^mpi_/) home[owner($1), $2] = $1; next }
       $3 == "U" {
         print $1, (owner($1), $2) in home ? home[owner($1), $2] : ("", $2) in home ? home["", $2] : $2, $2
       }' "$1" "$1"
}

list_symbols >"$scratch/symbols"
list_calls "$scratch/symbols" >"$scratch/calls"
list_includes | cat - "$scratch/calls" >"$scratch/uses"

# uses USER-PATTERN USED-PATTERN: by an #include or by a symbol.
uses() {
  grep -P "^(?:$1)\S* (?:$2)" "$scratch/uses" || (($? == 1)) || echo "bad pattern"
}
for used in 'dart-impl/base/\S+\.h$' 'dart-impl/base/\S+\.c ' 'mpi\.h' MPI_ 'hwloc\.h' hwloc_; do
  [[ -n $(uses dart-impl/ "$used") ]] || fail "the search finds no use of $used"
done

rule "every folder of dart-impl has its place in the order" \
  "$(find dart-impl -mindepth 1 -maxdepth 1 -type d -printf '%f\n' |
    grep -vxFf <(printf '%s\n' cmake "${layers[@]}"))"
for i in "${!layers[@]}"; do
  layer=${layers[i]}
  later=$(printf '|dart-impl/%s/' "${layers[@]:i+1}")
  rule "$layer/ uses only the folders before it" "$(uses "dart-impl/$layer/" "tools/$later")"
  # test/check is the script that runs all checks.
  [[ -d test/${layer/check/findings} ]] || rule "test/ mirrors dart-impl/" "$layer/ has no tests"
done

rule "no files call each other in a circle" \
  "$(awk '$2 ~ /\// { print $1, $2 }' "$scratch/calls" | tsort 2>&1 >/dev/null |
    sed 's/^tsort: //; s/^-: input.*/|/' | tr '\n|' ' \n' | sort -u | grep .)"

rule "only mpi/ and preload/ see MPI" \
  "$(uses 'dart-impl/(?!mpi/|preload/)' 'mpi\.h|dash/dart/if/dart_mpi|P?MPI_|ompi_')"
rule "only hardware/ sees hwloc or PAPI" \
  "$(uses 'dart-impl/(?!hardware/)' '(hwloc|papi)[./]|hwloc_|PAPI_')"
# A process opens another's shared segment through /proc/PID/fd.
rule "only hardware/ names paths of /proc, /sys or cgroups" \
  "$(grep -rnP --include='*.[ch]' --exclude-dir=hardware \
    '^(?!#include).*"([^" ]*/)?((proc|sys)/|(?<=/)(proc|sys)"|cgroup[^" ]*")' dart-impl |
    grep -vP '^dart-impl/base/shared_segment\.c:.*"/proc/(%d|self)/fd/')"
rule "the public headers need no library's but MPI's" "$(uses dart-if/ '(hwloc|papi|jansson|yaml)[./]')"

rule "the common part of map/ knows no meshes" \
  "$(uses 'dart-impl/map/(?!mesh/|general/)' dart-impl/map/mesh/)"
rule "launchers are known only through their table" \
  "$(uses '(?!dart-impl/launch/launchers/)' 'dart-impl/launch/launchers/(?!table\.c)')"
rule "a tool includes only public headers, unless it is dart-domain-dump or dart-nodemap" \
  "$(uses 'tools/(?!dart-domain-dump/|dart-nodemap/|internal/)' '(dart-impl|tools/internal)/\S+$')"

# A macro clashes with a name only if it comes first, so both orders are tried.
read -ra flags < <(pkg-config --cflags hwloc jansson)
for order in -s -r; do
  rule "all private headers compile together" \
    "$(find dart-impl -name '*.h' -printf '#include "%P"\n' | sort $order |
      "$DART_TEST_MPICC" -std=c11 -fsyntax-only -Werror -D_GNU_SOURCE -DDART_WITH_PAPI=0 \
        -Idart-if/include -Idart-impl "${flags[@]}" -x c - 2>&1)"
done

((num_broken == 0)) || fail "$num_broken rules are broken"
