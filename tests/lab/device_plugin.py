"""device_plugin.py DIR RESOURCE COUNT: offers COUNT devices that do not exist to a real kubelet.

The last device is unhealthy. IDs are GPU-00000000, GPU-00000001 and so on.
"""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc

folder, resource, count = sys.argv[1], sys.argv[2], int(sys.argv[3])


def field(number: int, value: str | bytes) -> bytes:
    """One length-delimited protobuf field of under 128 bytes."""
    content = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2, len(content)]) + content


def list_and_watch(_request: bytes, _context: object) -> Iterator[bytes]:
    health = ["Healthy"] * (count - 1) + ["Unhealthy"]
    yield b"".join(
        field(1, field(1, f"GPU-{i:08}") + field(2, state)) for i, state in enumerate(health)
    )
    threading.Event().wait()


handlers = {
    "GetDevicePluginOptions": grpc.unary_unary_rpc_method_handler(lambda *_: b""),
    "ListAndWatch": grpc.unary_stream_rpc_method_handler(list_and_watch),
    "Allocate": grpc.unary_unary_rpc_method_handler(lambda *_: field(1, b"")),
}
server = grpc.server(ThreadPoolExecutor(4))
server.add_generic_rpc_handlers(
    [grpc.method_handlers_generic_handler("v1beta1.DevicePlugin", handlers)]
)
server.add_insecure_port(f"unix://{folder}/lab.sock")
server.start()
register = grpc.insecure_channel(f"unix://{folder}/kubelet.sock").unary_unary(
    "/v1beta1.Registration/Register"
)
register(field(1, "v1beta1") + field(2, "lab.sock") + field(3, resource), wait_for_ready=True)
server.wait_for_termination()
