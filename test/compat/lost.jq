# jq -nr --slurpfile old RELEASED --slurpfile new PRESENT -f lost.jq
# Prints each value of the released JSON that is now missing, of another type, or different.

# Wording, fixes, timings and the choice among equally good maps may change, but keep their types.
def is_free: any(.[]; IN("harm", "advice", "fix", "seconds", "node_at", "rank_at"));

# A later release may add kinds of findings, so findings are matched by id.
def facts:
  if .findings then .findings |= INDEX(.id) else . end
  | paths as $path
  | getpath($path)
  | [$path, type, if type == "object" or ($path | is_free) then empty
                  elif type == "array" then length else . end]
  | tojson;

INDEX($new[0] | facts; .) as $present | $old[0] | facts | select($present[.] | not)
