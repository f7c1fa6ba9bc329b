function __synapse_complete
    set -l current (commandline -ct | string unescape)
    set -l words (commandline -opc) "$current"
    set -l answer (command synapse completion fish --line .$words[2..-1] 2>/dev/null)
    string join \n -- $answer[2..-1]
    test "$answer[1]" = files; and __fish_complete_path "$current"
end
complete -c synapse -f -a '(__synapse_complete)'
