# Turns the figures of bench_scale.sh into tables. Each cell is the worst over the jobs measured.
# `units` and `counted` are the sizes of its options.

function keep_most(key, value) {
  if (!(key in most) || value > most[key]) most[key] = value
}

function keep_least(key, value) {
  if (!(key in least) || value < least[key]) least[key] = value
}

function commas(number, text) {
  text = sprintf("%.0f", number)
  while (match(text, /[0-9][0-9][0-9][0-9]($|,)/)) text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
  return text
}

function mb(bytes) { return sprintf(bytes < 1e7 ? "%.2f MB" : "%.0f MB", bytes / 1e6) }
function ms(seconds) { return (seconds < 0.01 ? sprintf("%.1f", seconds * 1000) : commas(seconds * 1000)) " ms" }

function row(what, target, measured, holds) {
  if (!rows++) print "| What | Target | Measured | Holds |\n|---|---|---|---|"
  printf "| %s | %s | %s | %s |\n", what, target, measured, holds ? "yes" : "**no**"
  missed += !holds
}

$1 == "topology" { topology = $2 }

# MPI, ranks, dart or baseline, and a figure of init_costs. Of repeated runs the best time counts.
$1 == "init" {
  if (!(($2, $3) in is_run)) runs[++num_runs] = $2 SUBSEP $3
  is_run[$2, $3] = 1
  init[$2, $3, $4, $5] = $6
  if ($5 == "mpi_seconds" || $5 == "waiting_seconds")
    keep_least($2 SUBSEP $3 SUBSEP $4 SUBSEP "less " $5, init[$2, $3, $4, "cpu_seconds"] - $6)
}

# Job, units, nodes, and the bytes received, of the layouts, of the job and of the tree.
$1 == "sizes" {
  keep_most("tree bytes", $8 / $3)
  if ($2 !~ /shuffled/) keep_most("received", ($5 - $6) / $4)
  if ($3 == units && $2 !~ /shuffled/) keep_most("regular job", $7)
  if ($3 == units && $2 ~ /shuffled/) keep_most("shuffled job", $7)
}

# Job, and the bytes of its tree.
$1 == "whole" { tree_bytes[$2] = $3 }

# Job, kind of memory, bytes, and the seconds to build and to fill.
$1 == "tree" {
  keep_most("fills " $3, $5 / $6)
  keep_most("build " $3, $5)
}

# Job, summed PSS, and the bytes of one copy.
$1 == "sharing" { keep_most("copies", $3 / $4) }

# Job, units, kind of call, instructions.
$1 == "query" { keep_most($4, $5) }

# Job, units, operation, instructions. The smaller job comes first.
$1 == "count" {
  if (!($4 in is_listed)) operations[++num_operations] = $4
  is_listed[$4] = 1
  if ($3 != counted) smaller_count[$2, $4] = $5
  if ($3 == counted) keep_most("count growth" SUBSEP $4, $5 / smaller_count[$2, $4])
  if ($3 == counted) keep_most("count" SUBSEP $4, $5 / counted)
}

# Job, units, operation, peak bytes, seconds.
$1 == "cost" && $3 != units { smaller_peak[$2, $4] = $5 }
$1 == "cost" && $3 == units {
  keep_most("peak growth" SUBSEP $4, $5 / smaller_peak[$2, $4])
  keep_most("peak" SUBSEP $4, $5)
  keep_most(($2 ~ /shuffled/ ? "shuffled" : "regular") SUBSEP $4, $6)
  if ($4 ~ /^Dump( `--(tag|all|json)`)?$/) dump_peak[$2, $4] = $5
}

function loads_row(i, nodes, team) {
  for (i = 1; i <= num_runs; i++) {
    nodes = init[runs[i], "dart", "nodes"]
    keep_most("hwloc", init[runs[i], "dart", "hwloc_loads"] / nodes)
    keep_most("papi", init[runs[i], "dart", "papi_loads"] / nodes)
    team += init[runs[i], "dart", "team_loads"]
  }
  row("hwloc and PAPI loads", "one a node; none for a new team",
      most["hwloc"] " and " most["papi"] " a node; " team, most["hwloc"] == 1 && most["papi"] <= 1 && !team)
}

function cpu_row(ours, theirs) {
  ours = least["MPICH", 32, "dart", "less mpi_seconds"]
  theirs = least["MPICH", 32, "baseline", "less mpi_seconds"]
  row("CPU time of `dart_init` outside MPI's calls, where ranks wait, summed over 32 ranks on `" topology "`",
      "a fifth of the baseline's", sprintf("%.2f of it", ours / theirs), ours <= theirs / 5)
  ours = least["MPICH", 32, "dart", "less waiting_seconds"]
  theirs = least["MPICH", 32, "baseline", "less waiting_seconds"]
  row("The same with MPI's work", "a quarter of the baseline's", sprintf("%.2f of it", ours / theirs),
      ours <= theirs / 4)
}

function tree_time_row(kind, pages) {
  if (("fills " kind) in most)
    row("Building the tree " pages, "2 times the time to fill as much",
        sprintf("%.2f times; %s", most["fills " kind], ms(most["build " kind])), most["fills " kind] <= 2)
}

function growth_row(i) {
  for (i = 1; i <= num_operations; i++) {
    keep_most("count growth", most["count growth", operations[i]])
    keep_most("peak growth", most["peak growth", operations[i]])
  }
  row("Each operation below, for 10 times the units", "12 times the instructions and memory",
      sprintf("%.1f and %.1f times", most["count growth"], most["peak growth"]),
      most["count growth"] <= 12 && most["peak growth"] <= 12)
}

function dump_row(key, fields) {
  for (key in dump_peak) {
    split(key, fields, SUBSEP)
    keep_most("dump", dump_peak[key] / tree_bytes[fields[1]])
  }
  if ("dump" in most)
    row("Memory of the dump as text, with `--tag`, or as JSON", "that of the tree",
        sprintf("%.2f of it", most["dump"]), most["dump"] <= 1)
}

function targets() {
  if (num_runs) loads_row()
  if ("received" in most)
    row("Bytes received in `dart_init`, regular job", "64 a node, plus each layout once",
        sprintf("%.1f a node", most["received"]), most["received"] <= 64)
  if ("regular job" in most)
    row("Job description at " commas(units) " units, regular", "2 MB", mb(most["regular job"]),
        most["regular job"] <= 2e6)
  if ("shuffled job" in most)
    row("The same, shuffled", "2 MB, and 8 bytes a unit",
        mb(most["shuffled job"] - 8 * units) ", and 8 bytes a unit", most["shuffled job"] <= 2e6 + 8 * units)
  if (num_runs) cpu_row()
  if ("tree bytes" in most)
    row("The whole tree", "512 bytes a unit", sprintf("%.0f", most["tree bytes"]), most["tree bytes"] <= 512)
  tree_time_row("huge", "in huge pages")
  tree_time_row("small", "in small pages")
  tree_time_row("shared", "in shared memory")
  if ("copies" in most)
    row("Summed PSS of 16 processes that walk a tree of 65,536 units", "1.3 copies",
        sprintf("%.2f", most["copies"]), most["copies"] <= 1.3)
  if ("find" in most) {
    row("`dart_domain_find`: as built, after pruning, and of a pruned tag", "500 instructions",
        most["find"] ", " most["pruned"] " and " most["miss"],
        most["find"] <= 500 && most["pruned"] <= 500 && most["miss"] <= 500)
    row("Shared-memory test, thread limit, and weight", "150 instructions",
        most["memory"] ", " most["threads"] " and " most["weight"],
        most["memory"] <= 150 && most["threads"] <= 150 && most["weight"] <= 150)
  }
  if (num_operations) growth_row()
  dump_row()
}

function time_of(order, name) { return (order, name) in most ? ms(most[order, name]) : "" }

function operations_table(i, name) {
  print "\n| Operation | Instructions a unit | Their growth | Memory | Its growth | Time, regular | Time, shuffled |"
  print "|---|--:|--:|--:|--:|--:|--:|"
  for (i = 1; i <= num_operations; i++) {
    name = operations[i]
    printf "| %s | %s | %.1f | %s | %.1f | %s | %s |\n", name, commas(most["count", name]),
           most["count growth", name], mb(most["peak", name]), most["peak growth", name],
           time_of("regular", name), time_of("shuffled", name)
  }
}

function both(run, figure) {
  return commas(init[run, "dart", figure]) " / " commas(init[run, "baseline", figure])
}

function both_times(run, figure) { return ms(least[run, "dart", figure]) " / " ms(least[run, "baseline", figure]) }

function init_table(i, run, fields) {
  print "\n| `dart_init` / baseline | hwloc loads | Bytes received | CPU outside MPI | With MPI's work | Simulated network |"
  print "|---|--:|--:|--:|--:|--:|"
  for (i = 1; i <= num_runs; i++) {
    split(run = runs[i], fields, SUBSEP)
    printf "| %s, %s ranks | %s | %s | ", fields[1], commas(fields[2]), both(run, "hwloc_loads"),
           both(run, "received_bytes")
    if (fields[1] == "MPICH")
      print both_times(run, "less mpi_seconds") " | " both_times(run, "less waiting_seconds") " | |"
    else
      print "| | " ms(init[run, "dart", "seconds"]) " / " ms(init[run, "baseline", "seconds"]) " |"
  }
}

END {
  targets()
  if (num_operations) operations_table()
  if (num_runs) init_table()
  exit missed > 0
}
