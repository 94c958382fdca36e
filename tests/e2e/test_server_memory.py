"""What a large answer has taken goes back to the system."""

from concurrent.futures import ThreadPoolExecutor

from harness import PLAIN_BINARY, Xpuview, eventually
from objects import node, pod
from served import Served


class WithoutSanitizers(Xpuview):
    def command(self, words, *more):
        return [str(PLAIN_BINARY), *super().command(words, *more)[1:]]


def test_no_heap_keeps_what_its_answers_took(tmp_path):
    xpuview = WithoutSanitizers(tmp_path)
    nodes = [node(f"n{number}", 8) for number in range(400)]
    pods = [pod(f"p{number}", f"n{number // 8}", 1) for number in range(3200)]
    with Served(xpuview, *xpuview.save(*nodes, *pods)) as server, ThreadPoolExecutor(4) as callers:
        before = server.resident_megabytes()
        answers = callers.map(server.get, ["/v1/cards", "/v1/pods?all-namespaces"] * 8)
        assert {len(answer["items"]) for answer in answers} == {3200}
        eventually(lambda: server.resident_megabytes() < before + 8)
