# shellcheck shell=bash
# Completion for the five programs. The options come from each program's --help.

_dart_locality_values() {
  case $1 in
  --launcher) echo openmpi openmpi5 hydra srun ;;
  --emit) echo table hosts json command gpu-wrapper hostfile rankfile machinefile hydra slurm rank-order ;;
  --effort) echo default max ;;
  --levels) echo network cache network,cache ;;
  --pin) echo close spread ;;
  esac
}

# With no reply, bash completes the names of files.
_dart_locality() {
  local program=$1 current=$2 previous=$3 words subcommand=() i
  COMPREPLY=()
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ ${COMP_WORDS[i]} != -- ]] || return 0
  done
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current != = ]] || current=
  words=$(_dart_locality_values "$previous")
  if [[ $program == *dart-nodemap ]]; then
    ((COMP_CWORD == 1)) && words="map show distance probe" || subcommand=("${COMP_WORDS[1]}")
  fi
  if [[ $current == -* ]]; then
    words=$("${program/#\~/$HOME}" "${subcommand[@]}" --help 2>/dev/null | grep -oE -e '--[a-z][a-z0-9-]*' | sort -u)
  elif [[ -z $words && $program =~ dart-(run|watch)$ && $current != */* && ! $previous =~ ^--(save|topology)$ ]]; then
    words=$(compgen -c -- "$current")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _dart_locality dart-domain-dump dart-nodemap dart-plan dart-run dart-watch
