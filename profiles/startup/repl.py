"""Python's console for the `python` profile. It marks the prompt, the output and failures with OSC 133."""
import ast
import code
import json
import os
import readline
import sys
import types

AID = os.environ.pop("SYNAPSE_MARK", "")
RUN = "%run "
LOAD = "%load "


def mark(what):
    return f"\033]133;{what};aid={AID}\007"


def show(text):
    sys.stderr.flush()
    sys.stdout.write(text)
    sys.stdout.flush()


def message_in(line):
    text = json.loads(line.split(" ", 1)[1])
    if line.startswith(RUN):
        return text
    with open(text, encoding="utf-8") as file:
        return file.read()


class Console(code.InteractiveConsole):
    status = None

    def raw_input(self, prompt=""):
        if self.status is not None:
            show(mark(f"D;{self.status}"))
        self.status = None
        # \001 and \002 tell readline that the mark takes no room.
        return input(prompt if self.buffer else f"{prompt}\001{mark('B')}\002")

    def push(self, line, *args, **kwargs):
        self.status = 0
        show(mark("C"))
        if self.buffer or not line.startswith((RUN, LOAD)):
            return super().push(line, *args, **kwargs)
        self.run_whole(line)
        return False

    def run_whole(self, line):
        """Runs a message as one unit, and prints the value of its last expression."""
        try:
            body = ast.parse(message_in(line), "<message>").body
            last = [body.pop()] if body and isinstance(body[-1], ast.Expr) else []
            parts = [compile(ast.Module(body, []), "<message>", "exec")]
            parts += [compile(ast.Interactive(last), "<message>", "single")] if last else []
        except (SyntaxError, ValueError, OSError):
            self.showsyntaxerror()
            return
        for part in parts:
            if self.status == 0:
                self.runcode(part)

    def showsyntaxerror(self, *args, **kwargs):
        self.status = 1
        super().showsyntaxerror(*args, **kwargs)

    def showtraceback(self):
        self.status = 130 if sys.exc_info()[0] is KeyboardInterrupt else 1
        super().showtraceback()


def main():
    for setting in ("input-meta on", "output-meta on", "convert-meta off"):
        readline.parse_and_bind(f"set {setting}")
    sys.path[0] = ""
    console_module = sys.modules["__main__"]  # Kept, so that its globals outlive the swap.
    sys.modules["__main__"] = module = types.ModuleType("__main__")
    Console(module.__dict__).interact(banner=f"Python {sys.version.split()[0]}", exitmsg="")
    return console_module


main()
