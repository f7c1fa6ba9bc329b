name: shell
command: bash
args: [--noprofile, --rcfile, "${PROFILE_DIR}/startup/bashrc", -i]
env: { BASH_SILENCE_DEPRECATION_WARNING: "1" }
executes: true
prompt_marks: true
one_line: eval {shell}
from_file: 'eval "$(< {shell})"'
