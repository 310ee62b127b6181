---
- topology: nvlink
  block:
    block_sizes: [2, 8]
    blocks:
      - {block: b1, nodes: "n[1-2]"}
      - {block: b2, nodes: "n[3-4]"}
      - {block: b3, nodes: "n[5-6]"}
      - {block: spare}
      - {block: b5, nodes: "n[7-8]"}
- topology: fabric
  cluster_default: true
  tree:
    switches:
      - switch: top
        children: s[1-2]
      - switch: s1
        nodes: n[1-4] # the first rack
      - switch: s2
        nodes: n[5-8]
- topology: none
  cluster_default: true
  flat: true
- topology: sorted
  flat:
    alpha_step_rank: true
- topology: rings
  ring:
    rings:
      - ring: r0
        nodes: n[1-3],n5,n4
      - ring: r1
        nodes: n[6-8]
- topology: pods
  torus3d:
    toruses:
      - name: whole
        dims: {x: 5, y: 3, z: 2}
        nodes: n[1-30]
        placements: &shapes
          - dims: {x: 1, y: 1, z: 2}
      - name: sparse
        dims: {x: 6, y: 4, z: 1}
        placements: *shapes
        regions:
          - dims: {x: 2, y: 2, z: 1}
            nodes: a[1-4]
          - anchor: {x: 5, y: 2, z: 0}
            dims: {x: 1, y: 2, z: 1}
            nodes: b[1-2]
