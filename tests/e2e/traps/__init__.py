"""One node for each trap of each scheme, with its right figures.

Every cluster has the one node `n`, and is valid for a real API server.
"""

from traps import ascend, dra, fractions, hami, nvidia, vendors
from traps.trap import TRAPS

__all__ = ["TRAPS", "ascend", "dra", "fractions", "hami", "nvidia", "vendors"]
