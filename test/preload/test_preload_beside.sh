#!/usr/bin/env bash
# libdart-nodemap does no harm: beside another tool, to wrong calls, and to sessions.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces

# In rank order, the two ranks of b lie on a diagonal of a 2x2 mesh.
run=(launch --hosts "a:1,b:2,c:1" -n 4)
tool=(preloading "$DART_TEST_BUILD/test/lib/libsecond_tool.so" env TOOL_PRINTS=1)
mesh=(cart_checks world:2x2:00:1)
{ read -r cut && read -r counts; } < <("${run[@]}" "${tool[@]}" "${mesh[@]}")
expect_equal "$cut" "cut 4 unmoved"
expect_contains "$counts" "tool: 1 init, 1 meshes"

# The innermost preload comes first. The tool counts just what it would without us.
expect_equal "$("${run[@]}" "${tool[@]}" with-preload "${mesh[@]}" 2>&1)" "cut 3 moved"$'\n'"$counts"
expect_equal "$("${run[@]}" with-preload TOOL_CHAINS=1 "${tool[@]}" "${mesh[@]}" 2>&1)" \
  "cut 3 moved"$'\n'"$counts"
expect_equal "$("${run[@]}" with-preload "${tool[@]}" "${mesh[@]}" 2>warning)" "$cut"$'\n'"$counts"
expect_equal "$(wc -l <warning)" 1
expect_contains "$(<warning)" "libsecond_tool.so comes before the preload"

printf 'SwitchName=s1 Nodes=a,c\nSwitchName=s2 Nodes=b\nSwitchName=t Switches=s[1-2]\n' >tree.conf
"${run[@]}" refusals >without
(($(grep -c ^handlers without) > 12)) || fail "MPI refuses too little: $(<without)"
"${run[@]}" with-preload DART_NODEMAP=collectives "DART_NETWORK=$PWD/tree.conf" refusals |
  diff without -

if [[ $(nm -D "$DART_TEST_BUILD/test/bin/session_checks") == *MPI_Session_init* ]]; then
  for world in "" world; do
    expect_equal "$("${run[@]}" with-preload session_checks $world 2>&1)" $'cut 3 moved\ncut 3 moved'
  done
fi
