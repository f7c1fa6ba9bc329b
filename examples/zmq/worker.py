"""A ZeroMQ worker for `synapse bridge DIR --zmq ENDPOINT`. Put your own work in answer().

Usage: python3 worker.py ENDPOINT NAME [GROUP...]
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import zmq


def answer(question):
    return f"{len(question.split())} words"


def main(endpoint, name, *groups):
    home = Path(os.environ.get("SYNAPSE_HOME") or Path.home() / ".a2a")
    token = os.environ.get("SYNAPSE_ZMQ_TOKEN") or (home / "zmq-token").read_text().strip()
    socket = zmq.Context().socket(zmq.DEALER)
    socket.linger = 0
    socket.immediate = 1  # No heartbeats pile up while the bridge is away.
    socket.connect(endpoint)

    def send(kind, **fields):
        socket.send_json({"type": kind, "token": token, **fields})

    # The work runs in a thread, so that heartbeats go on. A socket belongs to one thread: a pipe says "done".
    pool, jobs = ThreadPoolExecutor(1), {}
    done, tell_done = os.pipe()
    poller = zmq.Poller()
    poller.register(socket, zmq.POLLIN)
    poller.register(done, zmq.POLLIN)

    send("REGISTER", name=name, groups=groups)
    last_beat = time.monotonic()
    while True:
        ready = dict(poller.poll(1000))
        if time.monotonic() - last_beat >= 1 and socket.poll(0, zmq.POLLOUT):
            send("HEARTBEAT")
            last_beat = time.monotonic()
        if done in ready:
            os.read(done, 1024)
            for task_id in [task_id for task_id, job in jobs.items() if job.done()]:
                try:
                    send("ANSWER", task_id=task_id, answer=jobs.pop(task_id).result())
                except Exception as error:
                    send("ERROR", task_id=task_id, error=f"{type(error).__name__}: {error}")
        if socket not in ready:
            continue
        frame = socket.recv_json()
        if frame["type"] == "QUESTION":
            job = jobs[frame["task_id"]] = pool.submit(answer, frame["question"])
            job.add_done_callback(lambda _: os.write(tell_done, b"."))
        elif frame["type"] == "CANCEL" and frame["task_id"] in jobs:
            jobs.pop(frame["task_id"]).cancel()
        elif frame["type"] == "STOP":
            return
        elif frame["type"] == "ERROR" and frame["error"]["code"] == "NOT_REGISTERED":
            send("REGISTER", name=name, groups=groups)  # The bridge was restarted, or took us for dead.
        elif frame["type"] == "ERROR" and frame["error"]["code"] != "NOT_FOUND":
            sys.exit(frame["error"]["message"])


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
