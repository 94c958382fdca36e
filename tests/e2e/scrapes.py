"""Saved scrapes, for tests that need no server."""

from series import Sample, exposition

MIB = 1 << 20
GIB = 1 << 30


def samples(labels, **values):
    return [Sample(name, labels, value) for name, value in values.items()]


def saved_with(xpuview, objects, scrape):
    """The flags that read those objects, and those samples or that text."""
    path = xpuview.home / "scrape.txt"
    path.write_text(scrape if isinstance(scrape, str) else exposition(scrape))
    return (*xpuview.save(*objects), "--metrics-file", path)


def pick(item, *keys):
    return tuple(item[key] for key in keys)


def codes(answer):
    return sorted({warning["code"] for warning in answer["warnings"]})
