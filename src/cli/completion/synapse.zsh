#compdef synapse
_synapse() {
  local -a answer described
  local line about
  answer=("${(@f)$(command synapse completion zsh --line ".${(@Q)^words[2,CURRENT]}" 2>/dev/null)}")
  for line in ${answer[2,-1]}; do
    about=${line#*$'\t'}
    line=${${line%%$'\t'*}//\\/\\\\}
    described+=("${line//:/\\:}${about:+:$about}")
  done
  _describe synapse described || { [[ $answer[1] = files ]] && _files }
}
# As a file in $fpath this is the function's body; under eval it is run once.
if [[ $funcstack[1] = _synapse ]]; then _synapse "$@"; else compdef _synapse synapse; fi
