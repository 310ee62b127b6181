#!/usr/bin/env bash
# Detection from each source in a live job, and the library's collective calls.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces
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
detect() {
  launch --hosts ash:2,birch:1,cedar:1 -n 4 env -u HOSTNAME "$@" ./on-host nodemap_calls detect
}

expect_equal "$(detect)" "0 0 -1 -1"
expect_equal "$(detect DART_NETWORK=mesh:3)" "0 0 1 2"
expect_equal "$(detect DART_NETWORK=tree.conf)" \
  "error: DART_NETWORK: tree.conf: the network has no host 'ash'"

# Sources that are tried unasked: the first that knows every node wins.
mkdir etc bin
fabric=$DART_TEST_SOURCE/test/network/data/fabric.ports
printf 'SwitchName=s Nodes=ash,birch,cedar\n' >etc/topology.conf
export SLURM_CONF=$PWD/etc/slurm.conf SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node
expect_equal "$(detect DART_NETWORK_FILE=tree.conf)" "0 0 2 2"
expect_equal "$(detect "DART_NETWORK_FILE=$fabric" SLURM_TOPOLOGY_ADDR=t.s1.ash)" "0 0 2 4"
echo "export SLURM_TOPOLOGY_ADDR=t.s1.ash" >ash.sh
echo "export SLURM_TOPOLOGY_ADDR=t.s2.birch" >birch.sh
expect_contains "$(detect DART_NETWORK=slurm)" "has no address for the host 'cedar'"
echo "export SLURM_TOPOLOGY_ADDR=t.s1.cedar" >cedar.sh
expect_equal "$(detect "DART_NETWORK_FILE=$fabric")" "0 0 4 2"
echo "export DART_NETWORK=none" >>ash.sh
expect_equal "$(detect DART_NETWORK=flat)" "0 0 -1 -1"
rm ./*.sh

# A stand-in for the subnet mapper, which only runs when it is asked for.
printf '#!/bin/sh\ncat "%s"\n' "$fabric" >bin/ibnetdiscover
chmod +x bin/ibnetdiscover
expect_equal "$(detect DART_NETWORK=ibnetdiscover "PATH=$PWD/bin:$PATH")" "0 0 2 4"
printf '#!/bin/sh\nexit 1\n' >bin/ibnetdiscover
expect_contains "$(detect DART_NETWORK=ibnetdiscover "PATH=$PWD/bin:$PATH")" "needs privileges"

# What the probe finds is tested where the network is known. Here it must only reach every unit.
[[ $(detect DART_NETWORK=probe) == 0\ 0\ [24]\ [24] ]] || fail "the probe gave no network"
expect_contains "$(detect DART_NETWORK=probe DART_PROBE_SECONDS=soon)" DART_PROBE_SECONDS
