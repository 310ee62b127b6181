#!/usr/bin/env bash
# Detection from each source in a live job, and the library's collective calls.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces
need_program jq
unset "${!SLURM_@}"

printf 'SwitchName=s1 Nodes=a,d\nSwitchName=s2 Nodes=b,c\nSwitchName=t Switches=s[1-2]\n' >tree.conf
once="01672345
cut 6 unmoved
cut 6 moved"
four=(--hosts "a:2,b:2,c:2,d:2" -n 8)
export DART_NETWORK=$PWD/tree.conf
expect_equal "$(launch "${four[@]}" nodemap_calls calls)" "$once"$'\n'"$once"
# The preload has its own copy of the library, beside the program's.
expect_equal "$(launch "${four[@]}" with-preload DART_NODEMAP=collectives nodemap_calls calls)" \
  "$once"$'\n'"$once"
unset DART_NETWORK

# Each rank starts through this, which sources the settings of its host from HOST.sh.
cat >on-host <<'END'
#!/usr/bin/env bash
[[ ! -e $HOSTNAME.sh ]] || source "./$HOSTNAME.sh"
exec "$@"
END
chmod +x on-host
three=(--hosts "ash:2,birch:1,cedar:1" -n 4 env -u HOSTNAME)
detect() {
  launch "${three[@]}" "$@" ./on-host nodemap_calls detect
}

# A probe would refuse this budget, so none has started.
expect_equal "$(detect DART_PROBE_SECONDS=soon)" "0 0 -1 -1"
expect_equal "$(detect DART_NETWORK=mesh:3)" "0 0 1 2"
expect_equal "$(detect DART_NETWORK=tree.conf)" \
  "error: DART_NETWORK: tree.conf: the network has no host 'ash'"

# Sources that are tried by default: the first that knows every node wins.
mkdir etc bin
fabric=$DART_TEST_SOURCE/test/network/data/fabric.ports
printf 'SwitchName=s Nodes=ash,birch,cedar\n' >etc/topology.conf
export SLURM_CONF=$PWD/etc/slurm.conf SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node
expect_equal "$(detect DART_NETWORK_FILE=tree.conf 2>warning)" "0 0 2 2"
expect_equal "$(<warning)" \
  "dart-locality: warning: DART_NETWORK_FILE is not used: tree.conf: the network has no host 'ash'"
expect_equal "$(detect "DART_NETWORK_FILE=$fabric" SLURM_TOPOLOGY_ADDR=t.s1.ash)" "0 0 2 4"
echo "export SLURM_TOPOLOGY_ADDR=t.s1.ash" >ash.sh
echo "export SLURM_TOPOLOGY_ADDR=t.s2.birch" >birch.sh
expect_contains "$(detect DART_NETWORK=slurm)" "has no address for the host 'cedar'"
echo "export SLURM_TOPOLOGY_ADDR=t.s1.cedar" >cedar.sh

# The network that was found reaches the tree, the job file, and from there the mapper.
launch "${three[@]}" "DART_NETWORK_FILE=$fabric" DART_TREE_LEVELS=network ./on-host \
  dart-domain-dump --json --save job.json >live.json
switches='[.root.children[] | [.scope, .host, .unit_ids]]'
expect_json live.json "$switches" '[["network","s1",[0,1,3]],["network","s2",[2]]]'
expect_contains "$(dart-domain-dump --job job.json)" "Network: switches (source: slurm)."
dart-domain-dump --job job.json --levels network --json >replayed.json
expect_json replayed.json "$switches" "$(jq -c "$switches" live.json)"
dart-nodemap map --dims 4 --job job.json --json >map.json
expect_json map.json '[.rank_order_hops, .hops]' '[8,6]'

# The system's identity comes before the scheduler. Each host sees its own files laid over /etc.
for place in ash:x1c0s0b0n0 birch:x1c0s1b0n0 cedar:x2c0s0b0n0; do
  mkdir -p "${place%:*}/cray"
  echo "${place#*:}" >"${place%:*}/cray/xname"
done
if with-hosts -- mount -t overlay -o "lowerdir=$PWD/ash:/etc" none /etc 2>/dev/null; then
  # shellcheck disable=SC2016 # the inner shell expands them
  expect_equal "$(detect unshare --mount bash -c 'top=$(mktemp -dp "$PWD") &&
    cp -r /etc/{hosts,nsswitch.conf} "$HOSTNAME/cray" "$top" &&
    mount -t overlay -o "lowerdir=$top:/etc" none /etc && exec "$@"' -)" "0 0 2 6"
fi

# An address in a ring does not tell the ring's size, so Slurm's file comes before it.
for place in ash:0 birch:1 cedar:2; do
  echo "export SLURM_TOPOLOGY_ADDR=r:${place#*:}.${place%:*}" >"${place%:*}.sh"
done
SLURM_TOPOLOGY_ADDR_PATTERN=ring:position.node
echo "RingName=r Nodes=ash,birch,cedar" >etc/topology.conf
expect_equal "$(detect)" "0 0 1 1"
rm etc/topology.conf
expect_equal "$(detect)" "0 0 1 2"
echo "export DART_NETWORK=none" >>ash.sh
expect_equal "$(detect DART_NETWORK=flat)" "0 0 -1 -1"
rm ./*.sh

# A stand-in for the subnet mapper, which only runs when it is asked for.
printf '#!/bin/sh\ncat "%s"\n' "$fabric" >bin/ibnetdiscover
chmod +x bin/ibnetdiscover
expect_equal "$(detect DART_NETWORK=ibnetdiscover "PATH=$PWD/bin:$PATH")" "0 0 2 4"
printf '#!/bin/sh\nexit 1\n' >bin/ibnetdiscover
expect_contains "$(launch -n 1 env DART_NETWORK=ibnetdiscover "PATH=$PWD/bin:$PATH" \
  nodemap_calls detect)" "needs privileges"

# What the probe finds is tested where the network is known. Here it must only reach every unit.
[[ $(detect DART_NETWORK=probe) == 0\ 0\ [24]\ [24] ]] || fail "the probe gave no network"
expect_contains "$(launch -n 1 env DART_NETWORK=probe DART_PROBE_SECONDS=soon nodemap_calls detect)" \
  DART_PROBE_SECONDS

# Progress finds the launcher's terminal, and stays out of a log.
need_program script
probe="launch --hosts localhost:1,b:1,c:1 -n 3 dart-nodemap probe"
expect_contains "$(script -qec "$probe" /dev/null </dev/null)" "of 3 nodes placed"
[[ $(script -qec "$probe 2>log" /dev/null </dev/null)$(<log) != *probing* ]] ||
  fail "the probe shows progress although its errors go to a file"
