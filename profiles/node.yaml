name: node
command: node
args: ["${PROFILE_DIR}/startup/repl.cjs"]
executes: true
prompt_marks: true
one_line: .run {json}
