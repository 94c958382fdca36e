from dataclasses import dataclass

from objects import pod


@dataclass
class Trap:
    figures: tuple  # Total, held, free and unhealthy.
    objects: list
    exact: bool
    warns: str = ""  # A part of the one warning that it must give.
    model: str = ""


TRAPS = {}


def trap(name, figures, *objects, exact=True, **more):
    assert name not in TRAPS
    TRAPS[name] = Trap(figures, list(objects), exact and None not in figures, **more)


def holding(resource, units=1, name="p", **more):
    return pod(name, "n", limits={resource: units}, **more)


UNKNOWN = (None, None, None, None)
H100 = "NVIDIA-H100-80GB-HBM3"
GKE = "cloud.google.com/gke-"
