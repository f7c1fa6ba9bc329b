name: python
command: python3
args: ["${PROFILE_DIR}/startup/repl.py"]
executes: true
prompt_marks: true
one_line: "%run {json}"
from_file: "%load {json}"
