"""Python's console for the `python` profile. It marks the prompt, the output and failures with OSC 133."""
import ast
import base64
import code
import json
import os
import readline
import signal
import sys
import threading
import types

AID = os.environ.pop("SYNAPSE_MARK", "")
RUN = "%run "
LOAD = "%load "
TERMINAL = os.dup(1)
REPORT_THREAD = threading.excepthook


def mark(what):
    return f"\033]133;{what};aid={AID}\007"


def show(text):
    """Goes straight to the terminal: a message may have replaced or closed sys.stdout."""
    for stream in (sys.stderr, sys.stdout):
        try:
            stream.flush()
        except (AttributeError, ValueError, OSError):
            pass
    os.write(TERMINAL, text.encode())


def message_in(line):
    text = json.loads(line.split(" ", 1)[1])
    if line.startswith(RUN):
        return text
    with open(text, encoding="utf-8") as file:
        return file.read()


class Console(code.InteractiveConsole):
    status = None
    earlier_threads = ()

    def raw_input(self, prompt=""):
        if self.status is not None:
            show(mark(f"D;{self.status}"))
        self.status = None
        # \001 and \002 tell readline that the mark takes no room.
        prompt = prompt if self.buffer else f"{prompt}\001{mark('B')}\002"
        chosen, sys.stdout = sys.stdout, sys.__stdout__
        try:
            return input(prompt)
        finally:
            sys.stdout = chosen

    def push(self, line, *args, **kwargs):
        self.status = 0
        self.earlier_threads = threading.enumerate()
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

    def thread_failed(self, failure):
        """A thread's exception fails the input that started it. Any later one is only warned."""
        if failure.exc_type is SystemExit:
            return
        if self.status is not None and failure.thread in self.earlier_threads:
            text = f"A thread of an earlier input failed: {failure.exc_type.__name__}: {failure.exc_value}"
            show(mark(f"W;EARLIER_ERROR;{base64.b64encode(text[:1000].encode(errors='replace')).decode()}"))
            return
        if self.status == 0:
            self.status = 1
        REPORT_THREAD(failure)

    def give_up(self, *_):
        """Synapse asks for this when a canceled message runs on, as one does that ignores SIGINT."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if self.status is not None:
            raise KeyboardInterrupt


def main():
    for setting in ("input-meta on", "output-meta on", "convert-meta off"):
        readline.parse_and_bind(f"set {setting}")
    sys.path[0] = ""
    console_module = sys.modules["__main__"]  # Kept, so that its globals outlive the swap.
    sys.modules["__main__"] = module = types.ModuleType("__main__")
    console = Console(module.__dict__)
    threading.excepthook = console.thread_failed
    signal.signal(signal.SIGURG, console.give_up)
    console.interact(banner=f"Python {sys.version.split()[0]}", exitmsg="")
    return console_module


main()
