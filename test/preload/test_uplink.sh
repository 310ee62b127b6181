#!/usr/bin/env bash
# On two real bridges with a slow uplink, and hosts that alternate between them: the probe finds
# the switches, and the preload takes bytes off the uplink.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
need_program tc
if [[ -z ${DART_TEST_HAS_UPLINK-} ]]; then
  need_namespaces
  with-uplink 200mbit a b true 2>/dev/null || skip "this machine allows no bridges"
  with-uplink 200mbit h0,h2 h1,h3 bash "${BASH_SOURCE[0]}"
  exit
fi

launch --hosts h0:1,h1:1,h2:1,h3:2 -n 5 dart-nodemap probe --json --save found.conf >found.json
expect_json found.json '[.groups[] | select(.parent != null) | .hosts]' '[["h0","h2"],["h1","h3"]]'
expect_equal "$(dart-nodemap distance --network found.conf h0 h2)" 2
expect_equal "$(dart-nodemap distance --network found.conf h0 h1)" 4

uplink_bytes() {
  ip -json -stats link show uplink0 | jq '.[0].stats64 | .rx.bytes + .tx.bytes'
}

# bytes_of MODE NETWORK ARGUMENT...
bytes_of() {
  local before
  before=$(uplink_bytes)
  launch --hosts h0:4,h1:4,h2:4,h3:4 -n 16 with-preload "DART_NODEMAP=$1" "DART_NETWORK=$2" \
    traffic "${@:3}" || return
  echo $(($(uplink_bytes) - before))
}

plain=$(bytes_of off found.conf halo 8x2 00)
mapped=$(bytes_of on found.conf halo 8x2 00)
echo "halo exchange: $plain bytes on the uplink in rank order, $mapped mapped"
((2 * mapped <= plain)) || fail "the map saves too little"

plain=$(bytes_of off found.conf allgather)
mapped=$(bytes_of collectives found.conf allgather)
echo "allgather: $plain bytes on the uplink in rank order, $mapped ordered"
((10 * mapped <= 9 * plain)) || fail "the order saves too little"
