# Also for the bash 3.2 of macOS, which has no mapfile and no compopt.
_synapse() {
  local words kind word about
  # COMP_WORDS would also split at ":" and "=". The final dot keeps an empty last word.
  IFS=$' \t' read -a words <<< "${COMP_LINE:0:COMP_POINT}."
  local last=$((${#words[@]} - 1))
  words[last]=${words[last]%.}
  local kept=${words[last]%"${words[last]##*[:=]}"}
  words=("${words[@]:1}")
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word about; do
      printf -v word %q "${word#"$kept"}"
      COMPREPLY+=("${word//\\,/,}")
    done
  } < <(command synapse completion bash --line "${words[@]/#/.}" 2>/dev/null)
  [ "$kind" = files ] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _synapse synapse
