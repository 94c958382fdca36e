"""The moment and the cards that the tests of `status` share."""

from lives import seconds
from records import features

T0 = seconds("2024-03-09T03:00:00Z")
A10_LABELS = features("NVIDIA-A10", 8, memory=24576) | {
    "nvidia.com/cuda.driver-version.full": "550.54.15"
}
A10, H100 = "NVIDIA A10", "NVIDIA H100 80GB HBM3"
