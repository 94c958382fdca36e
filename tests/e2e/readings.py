"""A small measured cluster, and ways to look at what xpuview says of it."""

from objects import node, pod
from records import features
from series import dcgm, holder

# By node and index: how busy the card is, and who holds it.
MEASURED = {("gpu-a", 0): (0.87, ["train"]), ("gpu-a", 1): (0, [])}


def exporter_pod(on, app="nvidia-dcgm-exporter", **more):
    return pod(f"{app}-{on}", on, namespace="gpu-operator", labels={"app": app}, **more)


def measured_cluster():
    return [node("gpu-a", 2, labels=features("NVIDIA-A10", 2)), pod("train", "gpu-a", 1)]


def measured_samples(percent=87):
    return [
        *dcgm("gpu-a", 0, percent, holder("train"), used_mib=20000, everything=True),
        *dcgm("gpu-a", 1, 0, used_mib=0, everything=True),
    ]


def measured(answer):
    """An answer of `cards`, in the shape of MEASURED."""
    cards = {
        (card["node"], card["index"]): (card["busy"], [one["pod"] for one in card["knownHolders"]])
        for card in answer["items"]
    }
    assert len(cards) == len(answer["items"]), answer
    return cards


def complaints(answer):
    """The warnings about metrics: the messages of each code."""
    found = {}
    for warning in answer["warnings"]:
        if warning["source"] == "metrics":
            found[warning["code"]] = found.get(warning["code"], "") + warning["message"] + "\n"
    return found


def assert_measured(xpuview, *flags):
    answer = xpuview.json("cards", *flags)
    assert complaints(answer) == {}
    assert measured(answer) == MEASURED


def unmeasured(xpuview, source, *flags):
    """The complaints of a `cards` whose answer has to be the one without metrics."""
    answer = xpuview.json("cards", *source, *flags)
    plain = xpuview.json("cards --no-metrics", *source)
    assert plain["items"]
    assert (answer["items"], answer["unplaced"]) == (plain["items"], plain["unplaced"])
    return complaints(answer)
