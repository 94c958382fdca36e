"""What stands in front of a Prometheus to ask for a token or a tenant, which it cannot do itself."""

import contextlib
import http.client

from exporter import Answer, Reply, Request


def gateway(address: str, required: dict[str, str] | None = None, prefix: str = "") -> Answer:
    """Passes on the requests that have these headers. A refusal quotes all that it was sent."""

    def answer(request: Request) -> Reply:
        if any(request.headers.get_all(name) != [want] for name, want in (required or {}).items()):
            return Reply(f"refused: {request.headers.items()}", 401)
        if not request.path.startswith(f"{prefix}/api/"):
            return Reply("404 page not found", 404)
        with contextlib.closing(http.client.HTTPConnection(address)) as upstream:
            upstream.request("GET", request.path.removeprefix(prefix))
            reply = upstream.getresponse()
            return Reply(reply.read().decode(), reply.status, reply.headers["Content-Type"])

    return answer
