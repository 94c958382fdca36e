"""Several servers of one cluster on one PostgreSQL, as tests drive them."""

import contextlib
import itertools
import threading
import time

from api import Api
from harness import eventually
from lives import delete, run, seconds, stamp, submit, uid
from objects import pod
from served import Served


class Replica(Served):
    def __init__(self, xpuview, url, *flags, lease="3s", settings=None, **more):
        settings = dict(settings or {})
        settings["server"] = settings.get("server", {}) | {"leaseFor": lease}
        super().__init__(xpuview, "--db", url, "--no-metrics", *flags, settings=settings, **more)

    def role(self):
        """The last that its log tells of."""
        roles = [line["message"] for line in self.log()]
        return next((role for role in reversed(roles) if role in ("leading", "following")), None)

    def await_record(self):
        """Until a leader has recorded a time at which this one was watching too."""
        now = time.time()

        def as_of():
            return self.call("GET", "/status/nothing").headers.get("Xpuview-As-Of", stamp(0))

        eventually(lambda: seconds(as_of()) > now)


@contextlib.contextmanager
def replicas(count, *arguments, **more):
    """The first leads. A lease of seconds can pass on by itself on a busy machine."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Replica(*arguments, **more)) for _ in range(count)]


def leader_of(servers):
    def find():
        leaders = [it for it in servers if it.process.poll() is None and it.role() == "leading"]
        return len(leaders) == 1 and leaders[0]

    return eventually(find)


class PodChurn:
    """Pods that start, end and are deleted within moments, so that only a watch sees them."""

    def __init__(self, lab, on, pause=0.05):
        self.api, self.on, self.pause = Api(str(lab.folder)), on, pause
        self.lived = {}  # For each UID, the milliseconds for which it ran.
        self.ending = threading.Event()
        self.thread = threading.Thread(target=self._run)

    def _run(self):
        for number in itertools.count():
            made = run(self.api, submit(self.api, pod(f"brief-{number}", self.on, 1)))
            self.ending.wait(self.pause)
            run(self.api, made, lasted := 1 + number % 7)
            delete(self.api, made)
            self.lived[uid(made)] = lasted * 1000
            if self.ending.wait(self.pause):
                return

    def await_more(self, count=3):
        goal = len(self.lived) + count
        eventually(lambda: len(self.lived) >= goal)

    def __enter__(self):
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.ending.set()
        self.thread.join()
